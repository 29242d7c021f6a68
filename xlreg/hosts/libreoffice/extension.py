"""Builds xlreg.oxt from the declarations. An extension is a zip file, and needs no SDK."""

import json
import zipfile
import zlib
from html import escape
from importlib import metadata
from pathlib import Path
from string import Template

from xlreg.functions import FUNCTIONS
from xlreg.hosts.libreoffice.addin import (
    COLUMNS_FUNCTION,
    MENU_SERVICE,
    RANGE_FUNCTION,
    RELOAD_FUNCTION,
    ROWS_FUNCTION,
    ZERO_FUNCTION,
)

IDENTIFIER = "org.xlreg"
PACKAGE = "pythonpath/xlreg_addin"
HERE = Path(__file__).parent
TILDE = "\N{TILDE OPERATOR}"  # the wizard takes a plain one for the mark of a shortcut key
CALLER = "com::sun::star::beans::XPropertySet"  # Calc fills this in, with the calling document
# What the extension puts into formulas: each function's purpose, and its parameters' types.
HELPERS = {
    RANGE_FUNCTION: (
        "Hands whole columns, an empty cell, or a range with errors or FALSE, to xlreg.",
        ["com::sun::star::table::XCellRange", CALLER],
    ),
    ROWS_FUNCTION: ("Lets INDEX fetch each row of an xlreg table, so its text compares.", ["any"]),
    COLUMNS_FUNCTION: ("Lets INDEX fetch each column of an xlreg table.", ["any"]),
    ZERO_FUNCTION: ("Marks a 0 that Calc may have made of a typed FALSE.", ["any"]),
}
# Each command's method in addin/menu.py, and its title.
COMMANDS = {
    "regression": "Regression...",
    "save_values": "Save a copy as values...",
    "examples": "Examples...",
    "fit_block": "Fit block to result",
}
HELPER_NOTE = "It is put in for you where needed, and saved to .xlsx as plain brackets."


def build(folder: Path, python: str) -> Path:
    """Write the extension, whose worker will run in the interpreter `python`."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "xlreg.oxt"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in _parts(python, version(python)).items():
            archive.writestr(name, text)
    return path


def version(python: str) -> str:
    """xlreg's version and a checksum, so that a change of function or interpreter shows in it."""
    environment = str(Path(python).parent)  # its python and python3 are the same
    checksum = zlib.crc32(json.dumps(_parts(environment, ""), sort_keys=True).encode())
    return f"{metadata.version('xlreg')}.{checksum}"


def _parts(python: str, version: str) -> dict[str, str]:
    """The templates in parts/, filled in, and the code in addin/."""
    settings = {
        "python": python,
        "functions": list(FUNCTIONS),
        "required": {n: sum(not a.optional for a in f.arguments) for n, f in FUNCTIONS.items()},
        "table_functions": [name for name, f in FUNCTIONS.items() if f.returns_table],
        "zero_refusers": [name for name, f in FUNCTIONS.items() if f.refuses_closing_zero],
    }
    parts = {
        "start.py": "from xlreg_addin.component import g_ImplementationHelper\n",
        f"{PACKAGE}/settings.json": json.dumps(settings),
    }
    for path in HERE.glob("addin/*.py"):
        parts[f"{PACKAGE}/{path.name}"] = path.read_text(encoding="utf-8")
    helpers = [_method(name, kinds) for name, (_, kinds) in HELPERS.items()]
    fields = {
        "names": "|".join(FUNCTIONS),
        "methods": "\n".join(helpers + _methods("any")),
        "guarded_methods": "\n".join(helpers + _methods("any", CALLER)),
        "paused_methods": "\n".join(_methods("double")),
        "catalogue": _catalogue(),
        "menu": _menu(),
    }
    for path in HERE.glob("parts/**/[!.]*.*"):
        template = Template(path.read_text(encoding="utf-8"))
        name = path.relative_to(HERE / "parts").as_posix()
        parts[name] = template.substitute(fields, version=version)
    return parts


def _methods(kind: str, *first: str) -> list[str]:
    return [_method(name, [*first, *[kind] * len(f.arguments)]) for name, f in FUNCTIONS.items()]


def _method(name: str, kinds: list[str]) -> str:
    """Parameters are numbered, since an argument's own name could be a reserved word."""
    parameters = ", ".join(f"[in] {kind} argument{i}" for i, kind in enumerate(kinds))
    return f"sequence< sequence< any > > {name}({parameters});"


def _catalogue() -> str:
    """The names and the function wizard's help."""
    entries = [
        _entry(name, name, function.summary, {a.name: a.help for a in function.arguments})
        for name, function in FUNCTIONS.items()
    ]
    # A helper's name in .xlsx files is a space, so XLREG_RANGE(A:A) is saved as (A:A) for Excel.
    for name, (purpose, _) in HELPERS.items():
        entries.append(
            _entry(name, " ", f"{purpose} {HELPER_NOTE}", {"value": "As it was put in."})
        )
    entries.append(_entry(RELOAD_FUNCTION, RELOAD_FUNCTION, "For the extension's own use.", {}))
    return "\n".join(entries)


def _menu() -> str:
    """A service: address starts LibreOffice's Python only when its command is chosen."""
    url = '<prop oor:name="URL"><value>service:{}?{}</value></prop>'.format
    return "\n".join(
        _node(f"item{i}", url(MENU_SERVICE, command), Title=title)
        for i, (command, title) in enumerate(COMMANDS.items())
    )


def _entry(name: str, name_in_xlsx: str, summary: str, arguments: dict[str, str]) -> str:
    parameters = "".join(
        _node(f"argument{i}", DisplayName=argument, Description=help_text.replace("~", TILDE))
        for i, (argument, help_text) in enumerate(arguments.items())
    )
    return _node(
        name,
        f'<node oor:name="Parameters">{parameters}</node>',
        DisplayName=name,
        Description=summary,
        CompatibilityName=name_in_xlsx,
    )


def _node(name: str, children: str = "", **texts: str) -> str:
    properties = "".join(
        f'<prop oor:name="{key}"><value xml:lang="en-US">{escape(text)}</value></prop>'
        for key, text in texts.items()
    )
    return f'<node oor:name="{name}" oor:op="replace">{properties}{children}</node>'
