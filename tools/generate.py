"""Rebuilds every generated file from the declarations: `python -m tools.generate`."""

from itertools import groupby
from pathlib import Path
from string import ascii_uppercase

from xlreg.books.templates import write_templates
from xlreg.cells.results.printing import aligned
from xlreg.functions import FUNCTIONS
from xlreg.functions.arguments import TAIL, X, Y
from xlreg.functions.examples import SHEET, example_arguments
from xlreg.hosts.excel.vba import udfs_bas

ROOT = Path(__file__).parent.parent
SHARED = {"y": Y, "x": X} | TAIL
OPENING = """\
<!-- Generated from the declarations by `python -m tools.generate`. -->
# Worksheet functions

Arguments in [brackets] may be left out; a blank or empty text also means "left out", and so does
a 0 that holds the place before a later argument.
[Cells and options](cells.md) and [Model formulas](formulas.md) give the rules that all functions
share, and [Methods](methods.md) the mathematics. The examples use [this sheet](#the-example-sheet).

Every function that fits a model takes these:
"""


def reference():
    lines = [
        OPENING,
        *table([["Argument", "Meaning"], *([f"`{n}`", h] for n, h in SHARED.items())]),
    ]
    categories = [
        (name, list(functions))
        for name, functions in groupby(FUNCTIONS.values(), lambda function: function.category)
    ]
    for category, functions in categories:
        links = ", ".join(f"[{f.name}](#{f.name.lower()})" for f in functions)
        lines += ["", f"**{category}:** {links}"]
    for category, functions in categories:
        lines += ["", f"## {category}"]
        for function in functions:
            lines += entry(function)
    letters = ["", *ascii_uppercase[: len(SHEET[0])]]
    sheet = table([letters, *([number, *row] for number, row in enumerate(SHEET, 1))])
    return "\n".join(
        [*lines, "", "## The example sheet", "", "The numbers are made up.", "", *sheet, ""]
    )


def entry(function):
    names = [f"[{a.name}]" if a.optional else a.name for a in function.arguments]
    lines = ["", f"### {function.name}", "", f"`{function.name}({', '.join(names)})`", ""]
    lines.append(" ".join([function.summary, *function.details.split()]))
    if own := [a for a in function.arguments if SHARED.get(a.name) != a.help]:
        lines += ["", *(f"- `{argument.name}`: {argument.help}" for argument in own)]
    result = function.calculate(*example_arguments(function))
    formula = f"`={function.name}({function.example})` gives"
    if not isinstance(result, list):
        return [*lines, "", f"{formula} {shown(result)}."]
    return [*lines, "", formula, "", "```text", *aligned(result, digits=5), "```"]


def shown(cell):
    return f"{cell:.5g}" if isinstance(cell, float) else "" if cell is None else str(cell)


def table(rows):
    lines = ["| " + " | ".join(map(shown, row)) + " |" for row in rows]
    return [lines[0], "|" + "---|" * len(rows[0]), *lines[1:]]


if __name__ == "__main__":
    (ROOT / "docs" / "functions.md").write_text(reference(), "utf-8", newline="\n")
    (ROOT / "udfs.bas").write_bytes(udfs_bas())
    write_templates(ROOT / "workbooks", force=True)
