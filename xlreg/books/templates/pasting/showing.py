"""Parts of the sheets that people read, which must suit data of any size."""

from collections import defaultdict

from openpyxl.formatting.rule import Rule
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.utils import get_column_letter

from xlreg.books.templates.formulas import either
from xlreg.books.templates.page import D4, Page
from xlreg.books.writer import style

# For lists whose rows are mostly empty, and so have no rules.
BARE = style.NUMBER._replace(bottom=None)
REMARK = style.TEXT._replace(indent=1)
FIRST_CUSTOM_FORMAT = 200


def notice(file: str) -> str:
    return (
        "With the add-in (xlreg install excel, or libreoffice), the results follow what you paste; "
        "in a copy saved as values they do not. Without the add-in, paste, save, and run xlreg "
        f"recalc {file} -o results.xlsx."
    )


def verdict(page: Page, wording: str, lines: int = 2) -> None:
    """The main sentence of a sheet, or in red the reason why there is no result."""
    page.sentence(either("ready", wording, "There is no result. {fault}"), lines)
    style.highlight(page.sheet, f"A{page.row - 1}", "NOT(ready)", style.BAD)


def notes(page: Page, most: int, first: int = 1, shown: str = "ready") -> None:
    """OLS_CHECK's sentences, from a block named notes that has a row more than `most`."""
    more = either(
        f"LEN(INDEX(notes,{most + 1}))>0",
        " There are more notes: enter the Working sheet's OLS_CHECK formula to see them all.",
        "",
    )
    for line in range(first, most + 1):
        wording = f"{{INDEX(notes,{line})}}" + (more if line == most else "")
        page.sentence(either(shown, wording, ""), 3 if line == most else 2, style.TEXT)


def when_ready(expression: str) -> str:
    return f'=IF(ready,{expression},"")'


def listed(cell: str, shown: str, lines: int) -> list[str]:
    """A column's formulas, each empty unless `shown` holds. In both expressions, # is the line."""
    formula = f'=IF(ready,IF({shown},{cell},""),"")'
    return [formula.replace("#", str(line)) for line in range(1, lines + 1)]


def date_text(date: str) -> str:
    """A field such as 2024-01-31, in any language. A year or a count stays as it is."""
    parts = f'YEAR({date})&"-"&RIGHT("0"&MONTH({date}),2)&"-"&RIGHT("0"&DAY({date}),2)'
    return f'{{IF({date}<3000,{date}&"",{parts})}}'


def fit_any_size(page: Page) -> None:
    """Four decimals would hide a tiny number and overflow on a huge one: those turn scientific."""
    reformat(page, D4, {"AND(@<>0,OR(ABS(@)<0.001,ABS(@)>=1E6))": style.SCIENTIFIC})


def reformat(page: Page, usual: str, formats: dict[str, str]) -> None:
    """Give cells of the usual format another while its condition holds, in which @ is the cell."""
    columns = defaultdict(list)
    for (row, column), look in sorted(page.sheet.looks.items()):
        if look.number_format == usual:
            columns[get_column_letter(column)].append(row)
    for letter, rows in columns.items():
        tops = [row for row in rows if row - 1 not in rows]
        bottoms = [row for row in rows if row + 1 not in rows]
        for top, bottom in zip(tops, bottoms, strict=True):
            for number, (condition, shown) in enumerate(formats.items(), FIRST_CUSTOM_FORMAT):
                look = DifferentialStyle(numFmt=NumberFormat(number, shown))
                formula = condition.replace("@", f"{letter}{top}")
                rule = Rule("expression", dxf=look, formula=[formula])
                page.sheet.conditional_formatting.add(f"{letter}{top}:{letter}{bottom}", rule)
