"""your_data.xlsx: paste in any number of rows, and read the summary, notes and charts."""

from xlreg.books.templates.page import Page
from xlreg.books.templates.pasting.showing import notice
from xlreg.books.templates.template import Template
from xlreg.books.templates.your_data import inputs, results, working


def build() -> Template:
    template = Template("Your data", notice("your_data.xlsx"))
    inputs.start(Page(template, "Start", "A regression on your own data"))
    inputs.data(template)
    results.summary(Page(template, "Summary", "Regression summary", results.WIDTHS))
    results.diagnostics(Page(template, "Diagnostics", "Do the assumptions hold?"))
    points = Page(template, "Chart points", "The points behind the charts", working.POINT_WIDTHS)
    working.chart_points(points)
    working.blocks(template)
    template.print_first_page("Summary", "Chart points", "Working")
    return template
