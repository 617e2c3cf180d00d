"""SPSS, Stata, SAS, R and ARFF."""

import bz2
import gzip
import lzma
import os
import time

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from dimlens import analyse
from dimlens.core.base import UserError
from dimlens.core.base.settings import Limits
from dimlens.core.reading import read as reader
from dimlens.core.reading.formats import isolation
from dimlens.core.reading.formats.cost import unpacked_size
from dimlens.core.reading.formats.registry import FORMATS

PLANTS = pd.DataFrame({"plant": ["Oak", "Elm", "Ash"], "stem": [1.5, np.nan, 4.25], "leaf": [7.0, 3.0, 5.0]})
ARFF = """% A comment, with 1,2,3
@RELATION my plants
@ATTRIBUTE\tplant\tSTRING
@attribute 'stem' integer
@attribute leaf real [0,9]
@DATA
'Oak',1.5,7
Elm, ?, 3,{2}
{0 Ash, 1 4.25, 2 5}
"""


def as_in_r(frame):
    return frame.astype({"plant": pd.StringDtype("python")}).set_axis(pd.RangeIndex(1, len(frame) + 1))


WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "old dta": lambda frame, path: pyreadstat.write_dta(frame, path, version=12),
    "xpt": pyreadstat.write_xport,
    "rds": lambda frame, path: rdata.write_rds(path, as_in_r(frame), compression=None),
    "arff": lambda _, path: path.write_text(ARFF),
}


@pytest.fixture
def written(tmp_path):
    def written(writer, content=PLANTS, **options):
        path = tmp_path / "written"
        writer(content, path, **options)
        return path.read_bytes()

    return written


@pytest.fixture
def in_process(monkeypatch):
    """Spares each test the start of a process."""

    def load(key, stream, request):
        stream.seek(0)
        return FORMATS[key].load(stream, request)

    monkeypatch.setattr(reader, "load_isolated", load)


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_table_within_exact_limits(read, written, in_process, name):
    content = written(WRITERS[name])
    plant, stem, leaf = read(content, Limits(max_rows=3, max_columns=3, max_cells=9)).columns
    assert (plant.name.lower(), plant.role, plant.cells.to_pylist()) == ("plant", "label", ["Oak", "Elm", "Ash"])
    np.testing.assert_array_equal([stem.numbers, leaf.numbers], [PLANTS.stem, PLANTS.leaf])
    for limit, size in (("rows", 2), ("columns", 2), ("cells", 8)):
        with pytest.raises(UserError, match=f"more than {size} {limit}"):
            read(content, Limits(**{f"max_{limit}": size}))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_r_compressions_are_measured_and_read(read, written, in_process, pack):
    content = written(WRITERS["rds"])
    assert read(pack(content)).row_count == 3
    with pytest.raises(UserError, match="larger than 1 MB"):
        read(pack(content + bytes(1_100_000)), Limits(max_unpacked_mb=1))
    with pytest.raises(UserError, match="damaged"):
        read(pack(content)[:-20])


def test_a_workspace_offers_its_tables(read, written, in_process):
    held = {"k": np.arange(3.0), "small": PLANTS[["stem", "leaf"]][:2], "large": PLANTS[["stem", "leaf"]]}
    content = written(lambda objects, path: rdata.write_rda(path, objects), held)
    table = read(content)
    assert (table.reading.sheet, table.source.sheets, table.row_count) == ("large", ("large", "small"), 3)
    assert read(content, sheet=table.notices[-1].fixes[0].edits["reading.sheet"]).row_count == 2
    with pytest.raises(UserError, match="no data frame"):
        read(written(lambda objects, path: rdata.write_rda(path, objects), {"k": held["k"]}))


def test_labels_name_the_columns_unless_they_would_mislead(read, written, in_process):
    frame = pd.DataFrame({"id": [7.0, 3, 9], "q1": [1.5, 2, 4], "q2": [3.5, 2, 4], "q3": [1.5, 6, 4]})
    content = written(pyreadstat.write_sav, frame, column_labels=["Who answered", "身長", "Same", "Same"])
    assert list(read(content).by_name) == ["id", "身長", "Same (q2)", "Same (q3)"]
    assert list(read(content, labels=False).by_name) == list(frame)


def test_north_dakota_is_no_missing_value(read, written, in_process):
    frame = pd.DataFrame({"state": [1, 2, 3, 4] * 3, "lead": [4.5, 99, 2, 7] * 3, "rated": [1, 2, 3, 9] * 3})
    labels = {
        "state": {1: "NC", 2: "ND", 3: "NE", 4: "Don't know"},
        "lead": {99: "ND"},
        "rated": {1: "Disagree", 2: "Neutral", 3: "Agree", 9: "ND"},
    }
    columns = read(written(pyreadstat.write_sav, frame, variable_value_labels=labels)).columns
    assert [np.flatnonzero(one.absent()[:4]).tolist() for one in columns] == [[3], [1], [3]]


@pytest.mark.parametrize(
    ("labels", "declared", "missing"),
    [
        ({1: "Untrue", 2: "Doubtful", 3: "Not sure", 4: "Plausible", 5: "True", 8: "Don't know"}, [], [8]),
        ({1: "Untrue", 2: "Doubtful", 3: "Not sure", 4: "Plausible", 5: "True"}, [3], [3]),
        ({1: "Untrue", 2: "Doubtful", 3: "Refused", 4: "Plausible", 5: "True"}, [], [3]),
        ({1: "Untrue", 2: "Doubtful", 3: "Plausible", 4: "True", 5: "Not sure", 9: "Other"}, [], [5]),
    ],
)
def test_not_sure_in_the_middle_of_a_scale_is_an_answer(read, written, in_process, labels, declared, missing):
    frame = pd.DataFrame({f"q{at}": np.roll([*labels] * 3, at) for at in range(3)})
    options = {"variable_value_labels": dict.fromkeys(frame, labels)}
    options |= {"missing_ranges": dict.fromkeys(frame, declared)} if declared else {}
    for column in read(written(pyreadstat.write_sav, frame, **options)).columns:
        np.testing.assert_array_equal(column.numbers, frame[column.name].mask(frame[column.name].isin(missing)))


def test_an_old_stata_file_in_shift_jis(read, written, in_process):
    label = "回答者の身長と体重について".encode("cp932")
    content = written(pyreadstat.write_dta, version=12, column_labels={"stem": "x" * len(label)})
    assert "回答者の身長と体重について" in read(content.replace(b"x" * len(label), label)).by_name


@pytest.mark.parametrize("name", ["sav", "dta", "xpt", "rds"])
def test_a_file_that_is_cut_short_is_refused(read, written, name):
    content = written(WRITERS[name], pd.concat([PLANTS] * 50, ignore_index=True))
    with pytest.raises(UserError, match="damaged, cut short"):
        read(content[:-901])


def test_a_locked_file_and_a_broken_line_are_named(read, in_process):
    with pytest.raises(UserError, match="password"):
        read(b"\x1c" + bytes(7) + b"ENCRYPTEDSAV\x15" + bytes(200))
    with pytest.raises(UserError, match="Line 8 "):
        read(ARFF.replace("?, 3", "?"))


def test_arff_has_quotes_escapes_and_the_zeros_of_sparse_rows(read, in_process):
    head = "@relation r\n@attribute n real\n@attribute s string\n@attribute k {'v w', u}\n@data\n"
    n, s, k = read(head + "1, 'it\\'s, {so}' ,u\n{1 \"\\101\\u00e9\"}\n?,b,'v w'\n").columns
    assert np.array_equal(n.numbers, [1, 0, np.nan], equal_nan=True)
    assert [list(one.texts(np.arange(3))) for one in (s, k)] == [["it's, {so}", "Aé", "b"], ["u", "v w", "v w"]]
    for line in ("1,a,other", "{3 1}", "x,a,u"):
        with pytest.raises(UserError, match="Line 6 "):
            read(head + line)


def test_arff_is_text_under_the_first_rules(read):
    assert read("@relation r\n@attribute a real\n@data\n" + "1,2\n3,5\n" * 9, rules=1).source.format == "text"


@pytest.mark.parametrize(
    ("fault", "seconds", "told"),
    [
        ("import os; os._exit(139)", 60, "damaged"),
        ("import re; re.match('(a+)+b', 'a' * 99)", 0.2, "damaged"),
        ("import time; held = b'x' * 400_000_000; time.sleep(30)", 60, "larger than"),
    ],
)
def test_a_library_that_crashes_hangs_or_swells_ends_alone(read, tmp_path, monkeypatch, fault, seconds, told):
    (tmp_path / "pyreadstat.py").write_text(fault)
    monkeypatch.syspath_prepend(os.fspath(tmp_path))
    monkeypatch.setattr(isolation, "SECONDS", seconds)
    monkeypatch.setattr(isolation, "INTERPRETER_MB", 300)
    started = time.monotonic()
    with pytest.raises(UserError, match=told):
        read(b"$FL2@(#)" + bytes(200))
    assert time.monotonic() - started < 25


def test_a_survey_is_analysed_by_its_declarations_and_handed_back(tmp_path):
    answers = np.random.default_rng(0).integers(1, 6, (30, 3)).astype(float)
    answers[0, 0] = 7
    frame = pd.DataFrame(answers, columns=["a", "b", "c"]).assign(town=["n", "s", "-"] * 10)
    path = tmp_path / "survey.sav"
    labels, missing = {"town": {"n": "North", "s": "South"}}, {"a": [7], "town": ["-"]}
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges=missing)
    rows = analyse(path, {"missing": "set_aside"}).rows()
    assert rows["PC1"].isna().tolist() == [True] + [False] * 29
    assert rows[list(frame)].to_numpy().tolist() == frame.to_numpy().tolist()
    assert unpacked_size(path) >= 20_000_000  # so that a job reads it, and no request waits
