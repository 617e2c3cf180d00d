"""Other readings that the table's values or shape suggest."""

import re
from collections.abc import Iterator

import numpy as np

from ..base import Fix, Notice, arrow, say
from ..table import Column, Table
from .cases import frequencies
from .columns.numbering import MOST_CODES, are_codes
from .reshape import FREQUENCIES, combinations

SCANNED_ROWS = 100_000  # a human gene table has 60,000
LONGEST_PIVOT = 1_000_000
MOST_INDICATORS = 40  # rows that are told from samples by their scales alone
# In powers of ten: rows twenty times apart, while each varies by less than about 40%.
BETWEEN_ROWS, WITHIN_ROWS = 1.3, 0.15
_VARIABLES = re.compile(
    r"^(ens)?gene|probe|^(feature|variable|indicator|metabolite|protein|otu|taxon)|項目|指標|変数", re.I
)
# Gene and probe ids, and two genes that every list of symbols has.
_GENES = r"^(ENS[A-Z]*[GT]\d{11}|[NX][MR]_\d{6}|AT\dG\d{5}|FBgn\d|WBGene\d|ILMN_\d|\d+_(\w_)?at$|(?i:gapdh|actb)$)"
_SAMPLE = re.compile(r"(srr|err|gsm|tcga|sample|patient|subject|サンプル|試料|検体)", re.IGNORECASE)
_SAMPLES = re.compile(rf"{_SAMPLE.pattern}[-_ .]?\d", re.IGNORECASE)
_VALUES = re.compile(
    rf"(obs_)?value|val|score|amount|result|measure(ment)?|値|数値|{FREQUENCIES.pattern}", re.IGNORECASE
)


def offers(table: Table) -> Iterator[Notice]:
    features = [column for column in table.columns if column.role == "feature"]
    if not table.reading.reshapes:
        yield from _transpose(table, features)
        yield from list(_pivot(table, features)) or _uncounted(table)


def _uncounted(table: Table) -> Iterator[Notice]:
    """Frequencies that are too many to be repeated unasked, or that the user has kept as they are."""
    if counts := frequencies(table):
        fix = Fix(say("reading.fix.by_case"), {"reading.cases": counts.name})
        yield Notice(say("reading.uncounted", values=counts.name), "reading.cases", [fix], warning=True)


def _transpose(table: Table, features: list[Column]) -> Iterator[Notice]:
    """Rows named like variables, columns named like samples, or rows that differ in scale while columns do not."""
    label = table.columns[0]
    # A gene's id may come first, and its symbol be the label.
    labelled = label.role == "label" or (
        label.role == "ignored" and table.columns[1:] and table.columns[1].role == "label"
    )
    if not labelled or len(features) < 3 or table.row_count < len(features) or table.row_count > SCANNED_ROWS:
        return
    names = [column.name for column in features]
    named = _VARIABLES.search(label.name) or sum(bool(_SAMPLES.match(name)) for name in names) > len(names) / 2
    named = named or (label.numbers is None and arrow.matching(arrow.joined(label.cells), _GENES).sum() > 1)
    few_rows_under_words = table.row_count <= MOST_INDICATORS and not re.search(r"\d", "".join(names))
    if named or (few_rows_under_words and not _SAMPLE.match(label.name) and _rows_differ_in_scale(features)):
        fix = Fix(say("reading.fix.transpose"), {"reading.transpose": True})
        yield Notice(say("reading.samples_in_columns", names=names), "reading.transpose", [fix])


def _rows_differ_in_scale(features: list[Column]) -> bool:
    values = np.array([column.numbers for column in features])
    if not (np.isfinite(values) & (values > 0)).all():
        return False
    logs = np.log10(values)
    return bool(np.ptp(logs.mean(axis=0)) > BETWEEN_ROWS and logs.std(axis=0).mean() < WITHIN_ROWS)


def _pivot(table: Table, features: list[Column]) -> Iterator[Notice]:
    """One column of values, and repeating keys that single out each row."""
    named = [column for column in features if _VALUES.fullmatch(column.name)]
    values = features if len(features) == 1 else []
    if 1 < len(features) <= 3:
        values = named or [
            column for column in features if column.numbers is None or not are_codes(column.numbers, MOST_CODES)
        ]
    labelled = any(column.role == "label" and column.kind == "text" for column in table.columns)
    if len(values) != 1 or labelled or table.row_count > LONGEST_PIVOT or len(table.columns) > 40:
        return
    repeating = [c for c in table.columns if c is not values[0] and 1 < len(c.levels[0]) <= table.row_count / 2]
    if any(column is not values[0] and column not in repeating for column in features):
        return
    keys: list[Column] = []
    count = 1
    # Words come first, so that a code which only repeats them adds nothing and is passed over.
    for column in sorted(repeating, key=lambda column: column.numbers is not None):
        if count < table.row_count and (more := len(combinations([*keys, column])[0])) > count:
            keys, count = [*keys, column], more
    if len(keys) < 2 or count < table.row_count:
        return
    for key in list(keys):  # such as the band of an age that came later
        if len(rest := [one for one in keys if one is not key]) > 1 and len(combinations(rest)[0]) == count:
            keys = rest
    rows = [max(keys, key=lambda column: (column.kind != "date", len(column.levels[0])))]
    if len(rows[0].levels[0]) == 2 and len(keys) > 2:  # two rows make no map
        rows = keys[: (len(keys) + 1) // 2]
    names = [key for key in keys if key not in rows]
    if len(combinations(rows)[0]) * len(combinations(names)[0]) <= 2 * table.row_count:
        pivot = {"rows": [key.name for key in rows], "names": [key.name for key in names], "values": values[0].name}
        tallied = bool(FREQUENCIES.fullmatch(values[0].name))
        edits = {"reading.pivot": pivot, **({"reduce": {"method": "ca"}} if tallied else {})}
        fix = Fix(say("reading.fix.pivot", rows=pivot["rows"]), edits)
        message = say("reading.frequencies" if tallied else "reading.long_format", values=values[0].name)
        by_case = [one for notice in _uncounted(table) for one in notice.fixes]
        yield Notice(message, "reading.pivot", [fix, *by_case], warning=tallied)
