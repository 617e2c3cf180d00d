"""What a reading leaves out: coded cells, rows beyond the chosen ones, and files that it refuses."""

import gzip
import io
import re
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest
import python_calamine as calamine
import xlsxwriter

from dimlens.core.base import UserError
from dimlens.core.base.settings import Limits
from dimlens.core.reading.cells import raw as cells
from dimlens.core.reading.describe import describe_reading
from dimlens.core.reading.formats import cost
from dimlens.core.recipe import Recipe

SURVEY = "who,q.1,score\n" + "".join(
    f"p{at},{99 if at == 3 else at % 5 * 4 + 1},{90 + at * 7 % 20}\n" for at in range(20)
)


def fixed(notice, **options):
    """The reading options after a click on the notice's fix."""
    return Recipe(reading=options).edited(notice.fixes[0].edits).reading.model_dump()


def gaps(table):
    return {column.name: int(column.absent().sum()) for column in table.columns if column.absent().any()}


def workbook(rows):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    return content.getvalue()


def text(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()


def numbered(count):
    return [["name", "x", "y"], *([f"row {at}", at * 7 % 11, at % 13 + 0.5] for at in range(count))]


def test_a_code_offered_for_one_column_leaves_the_others(read):
    (offer,) = read(SURVEY).notices
    table = read(SURVEY, **fixed(offer))
    assert (gaps(table), table.notices) == ({"q.1": 1}, ())
    assert "99 as missing in q.1" in describe_reading(table).text()
    assert gaps(read(SURVEY, missing_codes=["99"])) == {"q.1": 1, "score": 1}


def test_words_accepted_as_missing_stay_answers_elsewhere(read):
    content = "x,answer\n" + "".join(
        f"{'spoilt' if at == 4 else at},{'spoilt' if at % 2 else 'yes'}\n" for at in range(9)
    )
    table = read(content, **fixed(read(content).notices[0]))
    assert (gaps(table), table.notices) == ({"x": 1}, ())


def test_a_code_is_found_in_every_column_of_a_wide_table(read):
    values = np.random.default_rng(0).uniform(size=(8, 400))
    values[2, [5, 390]] = -999
    content = pd.DataFrame(values).add_prefix("g").to_csv(index=False)
    assert gaps(read(content)) == {"g5": 1, "g390": 1}


def test_a_code_stays_missing_in_another_shape_and_waits_for_an_absent_column(read):
    table = read(SURVEY, column_missing_codes={"q.1": ["99"], "gone": ["1"]}, transpose=True)
    assert (gaps(table), table.reading.column_missing_codes) == ({"p3": 1}, {"q.1": ("99",)})
    pivot = {"rows": ["town"], "names": ["item"], "values": "v"}
    long = "town,item,v\nA,x,1\nA,y,99\nB,x,3\nB,y,4\n"
    assert gaps(read(long, column_missing_codes={"v": ["99"]}, pivot=pivot)) == {"y": 1}


@pytest.mark.parametrize("form", [text, workbook])
@pytest.mark.parametrize(
    ("options", "kept", "told"),
    [
        ({"last_row": 21}, 20, "10 rows of data after row 21 are not read"),
        ({"last_row": 30}, 29, "1 row of data after row 30 is not read"),
        ({"header_row": 6}, 25, "5 rows of data before row 7 are not read"),
    ],
)
def test_rows_left_unread_are_counted(read, form, options, kept, told):
    content = form([*numbered(30), [], ["Source: ours"]])
    table = read(content, **options)
    (notice,) = table.notices
    assert (table.row_count, notice.warning) == (kept, True)
    assert notice.message.text().startswith(told)
    assert read(content, **fixed(notice, **options)).row_count == 30


@pytest.mark.parametrize("form", [text, workbook])
def test_titles_and_notes_are_not_unread_data(read, form):
    assert not read(form([["Title"], [], *numbered(30), [], ["Source: ours"]]), header_row=3, last_row=33).notices


def test_unread_rows_are_counted_to_the_end_of_a_large_file(read):
    content = text(numbered(200_000)).replace(b"row 150000,", b'"row\n150000",')
    assert read(content, last_row=11).notices[0].message.text().startswith("199,990 rows")


def test_a_second_table_is_counted(read):
    assert (
        "left out 5 rows"
        in read(text([*numbered(30), [], *numbered(4)]).replace(b"x,y", b"a,b", 1)).notices[0].message.text()
    )


@pytest.mark.parametrize("name", ["row ", '"row\n"'])
@pytest.mark.parametrize("count", [50_001, 50_400])
def test_text_over_the_limit_is_refused_before_any_row_is_kept(read, monkeypatch, name, count):
    content = gzip.compress(text([*numbered(0), *([name, at % 7, 2.5] for at in range(count))]), 1)
    monkeypatch.setattr(cells.Collector, "add", None)
    with pytest.raises(UserError, match="more than 150,000 cells"):
        read(content, Limits(max_cells=150_000))


def test_notes_and_unread_rows_do_not_count_towards_the_limit(read):
    assert read(text([*numbered(500), [], ["Source: ours"]]), Limits(max_rows=500)).row_count == 500
    assert read(text(numbered(2_000)), Limits(max_rows=500), last_row=501).row_count == 500


@pytest.mark.parametrize("references", [True, False])
def test_a_sheet_over_the_limit_is_never_loaded(read, monkeypatch, references):
    source, content = zipfile.ZipFile(io.BytesIO(workbook(numbered(1_000)))), io.BytesIO()
    with zipfile.ZipFile(content, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name) if references else re.sub(rb' r="\w+"', b"", source.read(name)))
    assert read(content.getvalue()).row_count == 1_000
    monkeypatch.setattr("dimlens.core.reading.formats.extent.CHUNK", 1_000)
    monkeypatch.setattr(calamine, "CalamineWorkbook", None)
    with pytest.raises(UserError, match="more than 900 cells"):
        read(content.getvalue(), Limits(max_cells=900))


def test_repeated_texts_in_parquet_are_measured_before_they_are_held(read, monkeypatch):
    content = pd.DataFrame({"a": ["x" * 2_000] * 1_000}).to_parquet()
    monkeypatch.setattr("dimlens.core.reading.formats.parquet.MEASURED_FIRST", 100)
    monkeypatch.setattr("pyarrow.parquet.ParquetFile.read", None)
    with pytest.raises(UserError, match="larger than 1 MB"):
        read(content, Limits(max_unpacked_mb=1))


def test_the_cost_of_a_file_is_its_size_unpacked(tmp_path, monkeypatch):
    def size(content):
        (tmp_path / "file").write_bytes(content)
        return cost.unpacked_size(tmp_path / "file")

    monkeypatch.setattr(cost, "ENOUGH_MB", 1)
    zeros = pd.DataFrame({"a": np.zeros(50_000)}).to_parquet()
    assert size(b"1,2\n" * 100) == size(gzip.compress(b"1,2\n" * 100)) == 400
    assert size(zeros) == size(gzip.compress(zeros)) == 400_000
    assert size(gzip.compress(b"1,2\n" * 900_000)) == size(b"\x1f\x8b damaged") == 1_000_000


BMP = b"BM" + struct.pack("<IIIIiiHH24x", 3054, 0, 54, 40, 10, 100, 1, 24) + b"dd,\nZZ" * 500


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (BMP, r"a picture \(BMP\)"),
        (gzip.compress(BMP), r"a picture \(BMP\)"),
        (b"%PDF-1.7\n", "PDF files cannot be read"),
        (b"SQLite format 3\0" + b" " * 200, "SQLite files cannot be read"),
        (b"XY\1\0\2\0\3" + b"dd,\nZZ" * 500, "This kind of file cannot be read"),
    ],
    ids=range(5),
)
def test_a_binary_file_is_refused_by_name(read, content, told):
    with pytest.raises(UserError, match=told):
        read(content)


def test_a_header_that_starts_like_a_picture_is_read(read):
    assert read("BMI,age,weight,height\n21,30,60,170\n25,41,80,180\n").columns[0].name == "BMI"
