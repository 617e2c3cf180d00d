"""A name or a flip stays with what it was given to, or is announced."""

import json

import numpy as np
import pandas as pd
import pytest

from dimlens.core.explain import names
from dimlens.core.explain.names import component_names, name_component
from dimlens.core.pipeline import clustering, component_codes, embedding, fitted, prepared


def edited(analysis, edits):
    return analysis.with_recipe(analysis.recipe.edited(edits))


def clusters(k, method="kmeans"):
    return {"cluster": {"method": method, "k": k}}


def named_by_size(analysis):
    for number, size in enumerate(analysis[clustering].sizes, 1):
        analysis = edited(analysis, names.name_cluster(analysis, number, f"was {size}"))
    return analysis


def sizes_by_name(analysis):
    return {name.text: analysis[clustering].sizes[n - 1] for n, name in names.cluster_names(analysis).items()}


def announced(analysis):
    return " ".join(str(notice.message) for notice in names.unmatched_notices(analysis))


def correlation(first, second, position=0, other_position=0):
    return np.corrcoef(first[embedding].scores[:, position], second[embedding].scores[:, other_position])[0, 1]


def seesaw(noise_in_a, noise_in_b):
    """Columns a and b oppose each other, and the less noisy one decides the unmarked sign of PC1."""
    random = np.random.default_rng(0)
    level, noise = random.normal(size=200), random.normal(size=(3, 200))
    columns = {"a": level + noise_in_a * noise[0], "b": noise_in_b * noise[1] - level, "c": level + noise[2]}
    return pd.DataFrame(columns) + 10


@pytest.mark.parametrize("flipped", [False, True])
def test_a_named_axis_keeps_its_direction_under_another_scaling(analysis_for, flipped):
    first = analysis_for("iris")
    first = edited(first, names.name_component(first, 0, "size"))
    first = edited(first, names.flip_component(first, 0, flipped))
    later = edited(first, {"scaling": "robust"})
    assert names.component_names(later)[0].text == "size"
    assert correlation(first, later) > 0.9
    assert later[embedding].flipped == (() if flipped else (0,))


def test_a_flip_keeps_its_direction_in_next_months_file(analysis_for):
    first = analysis_for(seesaw(0.1, 0.6))
    first = edited(first, names.flip_component(first, 0, True))
    later = analysis_for(seesaw(0.6, 0.1), first.recipe.as_json())
    assert first[fitted].loadings[0, 0] > 0 > later[fitted].loadings[0, 0]
    assert first[embedding].loadings[0, 0] < 0 and later[embedding].loadings[0, 0] < 0
    assert announced(later) == ""


def test_a_flip_does_not_pass_to_another_axis_with_its_number(analysis_for):
    first = analysis_for("wine")
    first = edited(first, names.flip_component(first, 1, True))
    later = edited(first, {"scaling": "none"})
    assert (first[embedding].flipped, later[embedding].flipped) == ((1,), ())
    assert "1 flip applies to no axis" in announced(later)
    assert edited(later, names.delete_unmatched(later, "flip")).recipe.flip == ()


@pytest.mark.parametrize("flipped", [False, True])
def test_a_name_goes_only_to_an_nmf_part_that_points_its_way(analysis_for, flipped):
    first = analysis_for(seesaw(0.1, 0.6), {"flip": [1] if flipped else []})
    first = edited(first, names.name_component(first, 0, "level"))
    later = edited(first, {"reduce": {"method": "nmf"}})
    [position] = names.component_names(later)
    assert correlation(first, later, 0, position) > 0.9


def test_naming_and_unnaming_leave_an_axis_as_it_points(analysis_for):
    analysis = analysis_for("wine", {"flip": [2]})
    for text in ("body", "colour", ""):
        analysis = edited(analysis, names.name_component(analysis, 1, text))
        assert analysis[embedding].flipped == (1,)
    assert edited(analysis, names.flip_component(analysis, 1, False)).recipe == analysis_for("wine").recipe


@pytest.mark.parametrize(
    ("sample", "recipe", "edits", "expected"),
    [
        ("iris", clusters(3), {"cluster.k": 4}, {"was 53": 53, "was 47": 47}),
        ("wine", clusters(3), {"cluster.method": "agglomerative"}, {"was 65": 58, "was 62": 64, "was 51": 56}),
        ("wine", clusters(3, "agglomerative"), {"cluster.linkage": "average"}, {}),
        ("gapminder", clusters(2), {"scaling": "none", "log": False}, {}),
        ("iris", clusters(3), {"cluster": {"method": "none"}}, {}),
        (
            "penguins",
            clusters(3),
            {"filters": [{"column": "year", "values": ["2007"]}]},
            {"was 132": 48, "was 123": 34, "was 87": 27},
        ),
    ],
)
def test_cluster_names_follow_their_rows_or_are_announced(analysis_for, sample, recipe, edits, expected):
    first = named_by_size(analysis_for(sample, recipe))
    later = edited(first, edits)
    assert sizes_by_name(later) == expected
    assert {text for text in sizes_by_name(first) if text not in announced(later)} == set(expected)
    assert sizes_by_name(edited(later, dict.fromkeys(edits) | recipe)) == sizes_by_name(first)


def test_an_unmatched_name_can_be_deleted_or_given_anew(analysis_for):
    later = edited(named_by_size(analysis_for("iris", clusters(3))), {"cluster.k": 4})
    deleted = edited(later, names.delete_unmatched(later, "cluster_names", "was 50"))
    assert [name.text for name in deleted.recipe.cluster_names] == ["was 53", "was 47"]
    moved = edited(later, names.name_cluster(later, 4, "was 50"))
    assert (len(moved.recipe.cluster_names), sizes_by_name(moved)["was 50"], announced(moved)) == (3, 25, "")


def test_in_another_file_a_cluster_that_swallowed_the_rest_is_not_the_named_one(analysis_for):
    sample = analysis_for("gapminder", clusters(2))
    first = named_by_size(analysis_for(pd.read_csv(sample.dataset.content), clusters(2)))
    later = analysis_for("gapminder", first.recipe.as_json())
    assert sizes_by_name(later) == {"was 102": 102, "was 40": 40}
    assert sizes_by_name(edited(later, {"scaling": "none"})) == {}


def test_a_small_cluster_of_a_large_table_has_a_small_and_exact_name(analysis_for):
    centres = np.repeat([0, 1000, 1100], [60_000, 60, 30])
    table = pd.DataFrame(centres[:, None] + np.random.default_rng(0).normal(size=(len(centres), 2))).add_prefix("x")
    first = named_by_size(analysis_for(table, clusters(3)))
    assert len(json.dumps(first.recipe.as_json())) < 9_000
    assert sizes_by_name(edited(first, {"cluster.k": 2})) == {"was 60000": 60_000}


def version_1(analysis_for):
    """As the first release wrote it: PC1 was named and then flipped, and cluster 2 is known by its means."""
    plain = analysis_for("iris", clusters(3))
    loadings = dict(zip(plain[prepared].features, plain[fitted].loadings[0].tolist(), strict=True))
    marks = {
        "flip": [1, 2],
        "component_names": [{"text": "small", "looks_like": loadings, "among": 0, "colour": 0}],
        "cluster_names": [{"text": "setosa", "looks_like": names.cluster_look(plain, 2), "among": 3, "colour": 2}],
    }
    return analysis_for("iris", {"version": 1} | clusters(3) | marks)


def test_marks_of_version_1_give_the_same_result_and_once_anchored_follow_like_new_ones(analysis_for):
    old = version_1(analysis_for)
    anchored = edited(old, names.anchor_components(old) | names.anchor_clusters(old))
    for analysis in (old, anchored):
        assert analysis[embedding].scores == pytest.approx(-old[fitted].scores)
        assert (names.component_names(analysis)[0].text, sizes_by_name(analysis)) == ("small", {"setosa": 50})
    assert names.anchor_components(anchored) | names.anchor_clusters(anchored) == {}
    assert correlation(old, edited(anchored, {"scaling": "robust"})) > 0.9
    assert sizes_by_name(edited(anchored, {"cluster.k": 2})) == {"setosa": 50}


@pytest.mark.parametrize(("count", "codes"), [(2, ["RC1", "RC2"]), (1, ["PC1"])])
def test_rotated_components_are_not_called_principal(analysis_for, count, codes):
    assert component_codes(analysis_for("iris", {"reduce": {"rotation": "varimax", "components": count}})) == codes


def test_a_name_goes_with_the_column_that_made_its_component(analysis_for):
    whole = analysis_for("iris", {"reduce": {"components": 4}})
    named = whole.recipe.edited(name_component(whole, 3, "petal shape"))
    assert list(component_names(whole.with_recipe(named))) == [3]
    fewer = named.edited({"features": ["sepal_length", "sepal_width", "petal_width"], "reduce.components": 3})
    assert component_names(whole.with_recipe(fewer)) == {}


@pytest.mark.parametrize("shares", [{"reduce": {"method": "ca"}}, {"even_totals": True}])
def test_clusters_of_shares_keep_their_names_in_a_file_of_larger_counts(analysis_for, tmp_path, shares):
    random, rates = np.random.default_rng(0), np.repeat(40 + 60 * np.eye(3, 5), [30, 20, 10], axis=0)
    for name, size in [("may.csv", 1), ("june.csv", 2)]:
        pd.DataFrame(random.poisson(size * rates)).add_prefix("c").to_csv(tmp_path / name, index=False)
    first = named_by_size(analysis_for(tmp_path / "may.csv", shares | clusters(3)))
    later = analysis_for(tmp_path / "june.csv", first.recipe.as_json())
    assert sizes_by_name(later) == {"was 30": 30, "was 20": 20, "was 10": 10}


def overlapping_groups(rows, seed, centres=(0, 1, 2)):
    """Three groups, each high in two of twelve columns, and each row's group."""
    groups = np.arange(rows) % 3
    means = 2.5 * np.repeat(np.eye(6), 2, axis=1)[list(centres)]
    return pd.DataFrame(means[groups] + np.random.default_rng(seed).normal(size=(rows, 12))).add_prefix("x"), groups


def in_another_file(analysis_for, tmp_path, named, later):
    """The first file's groups are named by their numbers, as far as `named` goes."""
    table, groups = overlapping_groups(300, 0)
    table.to_csv(tmp_path / "may.csv", index=False)
    first = analysis_for(tmp_path / "may.csv", clusters(3))
    for group in named:
        number = int(np.bincount(first[clustering].labels[groups == group]).argmax())
        first = edited(first, names.name_cluster(first, number, str(group)))
    return analysis_for(later, first.recipe.as_json())


@pytest.mark.parametrize("named", [(0, 1, 2), (1,)])
def test_names_find_their_clusters_in_a_small_file(analysis_for, tmp_path, named):
    table, groups = overlapping_groups(18, 1)
    later = in_another_file(analysis_for, tmp_path, named, table)
    labels = later[clustering].labels
    found = {name.text: np.bincount(groups[labels == n]).argmax() for n, name in names.cluster_names(later).items()}
    assert found == {str(group): group for group in named}


def test_a_name_does_not_pass_to_a_new_group_and_new_rows_are_suggested(analysis_for, tmp_path):
    later = in_another_file(analysis_for, tmp_path, (0, 1, 2), overlapping_groups(30, 1, centres=(0, 1, 4))[0])
    assert set(sizes_by_name(later)) == {"0", "1"}
    assert "Place new rows" in announced(later)
