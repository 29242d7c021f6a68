"""beta.xlsx: pasted prices against a pasted index or table of factors."""

from xlreg.books.templates.beta import inputs, results, returns, working
from xlreg.books.templates.page import Page
from xlreg.books.templates.pasting.showing import notice
from xlreg.books.templates.template import Template


def build() -> Template:
    template = Template("Beta", notice("beta.xlsx"))
    inputs.start(Page(template, "Start", "A beta from prices"))
    inputs.data(template)
    results.betas(Page(template, "Beta", "Beta", results.WIDTHS))
    returns.table(Page(template, "Returns", "The returns behind the fit", returns.WIDTHS))
    returns.points(Page(template, "Points", "The points behind the charts", returns.WIDTHS))
    working.blocks(template)
    template.print_first_page("Returns", "Points", "Working")
    return template
