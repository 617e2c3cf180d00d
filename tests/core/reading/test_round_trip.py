"""Generated tables, written in generated dialects, come back as they were."""

import csv
import gzip
import io
import pickle
import random

import numpy as np
import pytest
import xlsxwriter

from dimlens.core.reading.describe import inspection

WORDS = {
    "utf-8": ["Zoë", "東京", "Ann Lee", "O'Neil", 'the "best"', "a,b", "c;d", "two\nlines"],
    "utf-16": ["Zoë", "東京", "Ann Lee", "Łódź"],
    "cp932": ["北海道", "青森県", "東京都", "大阪府", "鹿児島県"],
    "cp1252": ["Besançon", "Orléans", "Nîmes", "Évry", "Saint-Étienne"],
}
NAMES = ["height", "weight", "x", "y", "Sepal.Length", "price", "Q1", "score 2", "mass (kg)", "rate", "Na"]


def generate(draw, encoding):
    count, width = draw.choice([6, 9, 30, 400]), draw.randint(2, 7)
    names = [str(2001 + at) for at in range(width)] if draw.random() < 0.2 else draw.sample(NAMES, width)
    labels = [f"{draw.choice(WORDS[encoding])}_{at}" for at in range(count)]
    places = [draw.choice([0, 1, 2, 3]) for _ in names]
    places[0] = 2  # something in the file has to show the decimal mark
    columns = []
    for digits in places:
        scale = draw.choice([9, 700, 3e6])
        values = [round(draw.uniform(-scale / 4, scale), digits) for _ in labels]
        for at in draw.sample(range(count), draw.choice([0, 0, count // 5])):
            values[at] = np.nan
        columns.append(values)
    return names, labels, places, columns


def spell(value, digits, style):
    if value != value:
        return style["missing"]
    text = f"{abs(value):,.{digits}f}".translate({ord(","): style["group"], ord("."): style["decimal"]})
    return style["form"].format(sign=style["minus"] if value < 0 else "", digits=text)


def surround(draw, header, rows):
    above = draw.choice([[], [], [["Results of the survey"], []], [["Exported by", "Kim"], ["Rows", "12"], []]])
    below = draw.choice([[], [], [[], []], [["Source: the office"]], [[], ["Figures are provisional"]]])
    units = [["", *["kg"] * (len(header) - 1)]] if draw.random() < 0.15 and not header[1].isdigit() else []
    if draw.random() < 0.2:
        rows.insert(draw.randrange(1, len(rows)), [])
    return [*above, header, *units, *rows, *below]


def check(table, names, labels, columns):
    assert [column.name for column in table.columns] == ["name", *names]
    assert table.columns[0].texts(np.arange(table.row_count)) == labels
    for column, values in zip(table.columns[1:], columns, strict=True):
        np.testing.assert_array_equal(column.numbers, values)
        assert column.numbers.flags.c_contiguous
    assert not len(table.total_rows)
    assert not [notice for notice in table.notices if notice.warning]


@pytest.mark.parametrize("seed", range(200))
def test_text(read, seed):
    draw = random.Random(seed)
    encoding = draw.choice(list(WORDS))
    names, labels, places, columns = generate(draw, encoding)
    decimal = draw.choice(".,")
    style = {
        "decimal": decimal,
        "group": draw.choice(["", "", " ", "." if decimal == "," else ","]),
        "missing": draw.choice(["", "NA", "?", "-", "..."]),
        "minus": draw.choice("-−▲" if encoding.startswith("utf") else "-"),
        "form": draw.choice(["{sign}{digits}"] * 3 + ["{sign}${digits} ", "{sign}{digits}%"]),
    }
    cells = [[spell(value, digits, style) for value in values] for values, digits in zip(columns, places, strict=True)]
    rows = surround(draw, ["name", *names], [list(row) for row in zip(labels, *cells, strict=True)])
    if draw.random() < 0.5:  # a spreadsheet pads every row to the same length
        rows = [row + [""] * (len(names) + 1 - len(row)) for row in rows]
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=draw.choice(",;\t|"),
        lineterminator=draw.choice(["\n", "\r\n", "\r"]),
        quoting=draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]) if "\n" not in "".join(labels) else csv.QUOTE_ALL,
    ).writerows(rows)
    content = text.getvalue().encode(encoding)
    content = gzip.compress(content) if draw.random() < 0.1 else content

    table = read(content)
    if encoding == "cp1252" and table.reading.encoding != encoding:  # a few accents can be too little to go by
        table = read(content, encoding=encoding)
    check(table, names, labels, columns)
    again = pickle.loads(pickle.dumps(read(content, **table.reading.model_dump())))
    assert (inspection(again), again.reading) == (inspection(table), table.reading)


@pytest.mark.parametrize("seed", range(25))
def test_workbook(read, seed):
    draw = random.Random(seed)
    names, labels, _, columns = generate(draw, "utf-8")
    rows = [[None if cell != cell else cell for cell in row] for row in zip(labels, *columns, strict=True)]
    header = ["name", *names]
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "strings_to_numbers": True}) as book:
        if draw.random() < 0.3:
            book.add_worksheet("Notes").write(0, 0, "About these data")
        sheet, top, left = book.add_worksheet("Data"), draw.randrange(3), draw.randrange(3)
        for at, row in enumerate(surround(draw, header, rows)):
            sheet.write_row(top + at, left, row)
    check(read(content.getvalue()), names, labels, columns)
