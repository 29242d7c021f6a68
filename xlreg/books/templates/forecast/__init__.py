"""forecast.xlsx: a pasted series carried on by its trend and season, and tried on its last year."""

from xlreg.books.templates.forecast import inputs, results, working
from xlreg.books.templates.page import Page
from xlreg.books.templates.pasting.showing import notice
from xlreg.books.templates.template import Template


def build() -> Template:
    template = Template("Forecast", notice("forecast.xlsx"))
    inputs.start(Page(template, "Start", "A forecast from trend and season"))
    inputs.data(template)
    results.forecast(Page(template, "Forecast", "The forecast", results.WIDTHS))
    results.last_year(Page(template, "Last year", "How it would have done", results.WIDTHS))
    working.points(Page(template, "Points", "The points behind the charts", working.POINT_WIDTHS))
    working.blocks(template)
    template.print_first_page("Forecast", "Last year", "Points", "Working")
    return template
