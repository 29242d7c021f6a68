"""calibration.xlsx: a curve through pasted standards, and the amount in each unknown."""

from xlreg.books.templates.calibration import inputs, results, working
from xlreg.books.templates.page import Page
from xlreg.books.templates.pasting.showing import notice
from xlreg.books.templates.template import Template


def build() -> Template:
    template = Template("Calibration", notice("calibration.xlsx"))
    inputs.start(Page(template, "Start", "Amounts from a calibration curve"))
    inputs.data(template)
    results.curve(Page(template, "Curve", "The calibration curve", results.WIDTHS))
    results.amounts(Page(template, "Amounts", "The amount in each unknown", results.WIDTHS))
    working.points(Page(template, "Points", "The points behind the charts", working.POINT_WIDTHS))
    working.blocks(template)
    template.print_first_page("Curve", "Amounts", "Points", "Working")
    return template
