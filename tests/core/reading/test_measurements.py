import numpy as np
import pytest

from dimlens.core.reading.describe import cell_sentences

nan = np.nan


def text(cells, name="v"):
    return f"sample\t{name}\tw\n" + "".join(
        f"s{at}\t{cell}\t{at * at + 0.5}\n" for at, cell in enumerate(cells.split("|"))
    )


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("0.4|<0.1|＜0.2|>50|0.1未満", [0.4, 0.05, 0.1, 50, 0.05]),
        ("<0,1|0,45|< 0,1|1,2", [0.05, 0.45, 0.05, 1.2]),
        ("<LOD|0.8|BDL|2.0|不検出|ND", [0.4, 0.8, 0.4, 2, 0.4, 0.4]),
        ("<LOQ|<LOQ|<LOQ|<LOQ|<LOQ|3.0", [1.5] * 5 + [3]),
        ("£1.5B|£400M|-£2k|£950|£3m", [1.5e9, 4e8, -2000, 950, 3e6]),
        ("1.2万|3億円|1億2000万|5,000|８千", [12e3, 3e8, 1.2e8, 5000, 8000]),
        ("62 kg|1,250.5kg|500 g|71㎏", [62, 1250.5, 0.5, 71]),
        ("1.72m|1.8 m|165cm|1.9m", [1.72, 1.8, 1.65, 1.9]),
        ("35 m²|48 m²|102 m²", [35, 48, 102]),
        ("-3.5 °C|12℃|−1 °C", [-3.5, 12, -1]),
        ("34歳|51歳|28歳", [34, 51, 28]),
        ("<5 µg/L|12 µg/L|0.03 mg/L|9 µg/L", [2.5, 12, 30, 9]),
        ("4.5 p|: c|3.1|2.2 bep|7 s|:|1|2", [4.5, nan, 3.1, 2.2, 7, nan, 1, 2]),
        ("12.3 ± 0.4|9.1±1.2|~5|7*", [12.3, 9.1, 5, 7]),
        ("4:32.1|58.3|1:02.45|10:00.0", [272.1, 58.3, 62.45, 600]),
        ("59:10|1:02:03|48:00", [3550, 3723, 2880]),
        ("1h 5m|45 min|2時間30分|4分32秒", [3900, 2700, 9000, 272]),
        ("5'11\"|6'2\"|5 ft 7 in", [71, 74, 67]),
        ("5 mM|0.1 M|20 µM|8 mM", [5, 100, 0.02, 8]),
        ("2 days|3 weeks|5 days", [2, 21, 5]),
        ("<5|<5|<5|7|<5|<5", [2.5, 2.5, 2.5, 7, 2.5, 2.5]),
        ("(5)|12|(1,200.5)", [-5, 12, -1200.5]),
    ],
)
def test_decorated_numbers(read, cells, values):
    column = read(text(cells)).by_name["v"]
    assert column.role == "feature"
    np.testing.assert_allclose(column.numbers, values)
    assert column.texts(np.arange(len(values))) == cells.split("|")


@pytest.mark.parametrize(
    "cells", ["3 kg|4 cm|9 V|7 l|5 ppm", "3.1 qq|4.5 qq|9 qq|7 qq|5 qq", "2:05:11|2:31:40|3:01:02|4:10:00|2:59:59"]
)
def test_a_doubtful_measurement_is_named(read, cells):
    table = read(text(cells))
    assert table.by_name["v"].numbers is None
    assert table.notices[0].fixes[0].edits == {"reading.as_numbers": ["v"]}


def test_doubts_are_settled_by_name_or_by_hand(read):
    assert read(text("2:05:11|2:31:40", "Duration")).by_name["Duration"].numbers.tolist() == [7511, 9100]
    assert read(text("3.1 qq|4 qq"), as_numbers=["v"]).by_name["v"].numbers.tolist() == [3.1, 4]
    assert "not detected" in str(read(text("ND|4.5|3")).notices[0].message)
    assert read(text("ND|4.5|3"), as_numbers=["v"]).by_name["v"].numbers.tolist() == [1.5, 4.5, 3]
    assert np.isnan(read(text("<1|4.5|3"), as_written=["v"]).by_name["v"].numbers[0])


def test_limits_are_stated(read):
    (sentence,) = cell_sentences(read(text("<1|4.5|3")), ["v"])
    assert "half the limit" in str(sentence)


@pytest.mark.parametrize("form", ["[{}, 2e-1, -3]", "[ {}  0.2 -3. ]", "({},0.2,-3)"])
def test_a_vector_becomes_columns(read, form):
    table = read(text("|".join(map(form.format, (1, 5, 2)))))
    assert [table.by_name[f"v[{at}]"].numbers.tolist() for at in (1, 2, 3)] == [[1, 5, 2], [0.2] * 3, [-3] * 3]


def test_far_codes_are_missing_in_their_own_column(read):
    content = "mood,pulse,heat\n" + "1,61,20\n5,99,-999\n99,104,18\n3,80,25\n98,99,22\n" * 3
    table = read(content)
    assert [int(column.absent().sum()) for column in table.columns] == [6, 0, 3]
    assert table.reading.column_missing_codes == {"mood": ("99", "98"), "heat": ("-999",)}
    kept = read(content, keep_codes=table.notices[0].fixes[0].edits["reading.keep_codes"])
    assert not kept.notices and not any(column.absent().any() for column in kept.columns)


def test_blanks_among_amounts_are_asked_about(read):
    content = "plot,oak,elm,ash\n" + "".join(
        f"p{at},{row}\n" for at, row in enumerate(["12,,1", ",9.5,", "1,,30", "NA,2,8"] * 2)
    )
    (notice,) = read(content).notices
    assert notice.warning and notice.message.values["names"] == ["oak", "elm", "ash"]
    zero, unknown = (read(content, blanks=fix.edits["reading.blanks"]) for fix in notice.fixes)
    np.testing.assert_array_equal(zero.by_name["oak"].numbers[:4], [12, 0, 1, nan])
    assert not unknown.notices


BODY = "".join(
    f"{name},{at + 40},{at * at}.5,{90 - 7 * at}\n" for at, name in enumerate(["Ann", "Bo", "Cy", "Di", "Ed"])
)


@pytest.mark.parametrize(
    "first", ["Zoe,absent,absent,ill", "Zoe,<LOD,n.d.,<LOQ", "花子,欠席,未受験,欠席", "Zoe,41 kg,3 cm,9 s"]
)
def test_a_first_row_is_not_swallowed(read, first):
    table = read(f"pupil,a,b,c\n{first}\n{BODY}")
    assert (table.row_count, list(table.by_name)) == (6, ["pupil", "a", "b", "c"])


def test_years_over_values_like_years(read):
    table = read(
        "Site,2019,2020,2021\nOslo,1957,1917,2057\n" + "".join(f"{name},2250,1961,2177\n" for name in "PQRSTUV")
    )
    assert (table.row_count, list(table.by_name)[1]) == (8, "2019")


@pytest.mark.parametrize("name", ["Weight, kg", "Size (w, h)", "Income, net"])
def test_a_name_with_an_unquoted_comma_is_mended(read, name):
    assert list(read(f"Who,{name},B,C\n{BODY}").by_name) == ["Who", name, "B", "C"]


def test_too_many_names_are_reported(read):
    assert "5 names but the rows have 4" in str(read(f"who,a,b,c,d\n{BODY}").notices[0].message)


def test_readable_names_win_over_codes(read):
    assert list(read(f"Area,A01,A02,A03\n地域,人口,その他,その他\n{BODY}").by_name) == [
        "地域",
        "人口",
        "A02 その他",
        "A03 その他",
    ]


def test_translated_headings_and_a_closing_summary(read):
    blocks = "Land,Work,,Births\n,boys,girls,\nPays,Travail,,Naissances\n,garçons,filles,\n"
    table = read(blocks + BODY + BODY.replace(",4", "a,4") + "SUMMARY INDICATORS,,,\nAfrica,41,3,70\nWorld,42,4,71\n")
    assert list(table.by_name) == ["Land", "Work boys", "Work girls", "Births"]
    assert table.total_rows.tolist() == [10, 11, 12]


def test_repeated_names_and_long_texts_label_the_rows(read):
    panel = read("land,a,b\n" + "".join(f"L{at % 24},{at}.5,{at % 7}\n" for at in range(48)))
    posts = read("at,post,a\n" + "".join(f"2024-01-0{at} 10:00,{'word ' * 20}{at},{at}.5\n" for at in range(1, 9)))
    assert (panel.columns[0].role, posts.columns[1].role) == ("label", "label")
