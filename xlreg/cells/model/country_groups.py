"""Regions and income classes among countries, as the World Bank, the UN and Eurostat list them.

They overlap, and many of their figures are rates, so no arithmetic shows them. Their names do.
"""

import re

import numpy as np

from xlreg.cells.model.total_labels import TextColumn
from xlreg.stats.arrays import Mask

_SAMPLE = 300  # rows of a long table
_REGION = (
    r"(?:(?:north|south|east|west|middle|central|latin|sub-saharan)(?:ern)?[- ]){0,2}"
    r"(?:africa|americas?|asia|europe|oceania|middle east|caribbean)"
)
_GROUP = re.compile(
    rf"(?!south africa)(?:{_REGION}(?:$|,| [(&]| and | eastern| western)|(?:arab )?world$"
    r"|euro(?:pean union| area|zone)|oecd|ida\b|ibrd|fragile and|heavily indebted"
    r"|.*(?:[- ]income\b|small states|demographic dividend|(?:developed|developing) countries))",
    re.IGNORECASE,
)
# Any one of these shows that a column lists countries. Without, the regions are the data.
_COUNTRIES = {
    "algeria", "argentina", "australia", "bangladesh", "belgium", "brazil", "canada", "chile",
    "china", "colombia", "ethiopia", "france", "germany", "ghana", "india", "indonesia", "italy",
    "japan", "kenya", "malaysia", "mexico", "morocco", "netherlands", "nigeria", "norway",
    "pakistan", "peru", "philippines", "poland", "saudi arabia", "south africa", "spain", "sweden",
    "tanzania", "thailand", "uganda", "ukraine", "united kingdom", "united states",
}  # fmt: skip


def groups_among_countries(column: TextColumn, is_data: Mask) -> list[int]:
    """The rows of such groups, unless they are what stands for the rest of the world."""
    if not column.is_short:
        step = len(is_data) // _SAMPLE
        rows = [row + place % step for place, row in enumerate(range(0, step * _SAMPLE, step))]
        if not any(_GROUP.match(str(cell)) for cell in column.block.sample(column.place, rows)):
            return []
    cells, codes = column.distinct
    if _COUNTRIES.isdisjoint([cell.strip().lower() for cell in cells if isinstance(cell, str)]):
        return []
    is_group = np.array([bool(_GROUP.match(str(cell).strip())) for cell in cells])
    groups = np.flatnonzero(is_group[codes] & is_data)
    names = {str(cells[code]).strip().lower() for code in set(codes[groups].tolist())}
    # China, India, Africa and Europe share no row. Nor do Japan and the euro area.
    are_apart = len(names) < 2 or (
        len(cells) < 20 and all(re.fullmatch(f"{_REGION}|world", name) for name in names)
    )

    return [] if are_apart else groups.tolist()
