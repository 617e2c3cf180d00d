"""Contrasts, profiles, names and comparisons: what the page says about groups of rows."""

import numpy as np
import pandas as pd
import pytest

from dimlens.core.base import UserError
from dimlens.core.explain import names
from dimlens.core.explain.compare import compare
from dimlens.core.explain.contrast import contrast
from dimlens.core.explain.profiles import profiles
from dimlens.core.explain.stages import verdict
from dimlens.core.pipeline import clustering, embedding, prepared, table

THREE = {"cluster": {"method": "kmeans", "k": 3}}


def edited(analysis, edits):
    return analysis.with_recipe(analysis.recipe.edited(edits))


def test_a_contrast_ranks_columns_with_their_effect_sizes(analysis_for, customers):
    inside = (customers.spend > 600).to_numpy()
    found = contrast(analysis_for(customers)[table].columns, np.arange(len(customers)), inside)
    ours, theirs = customers.spend[inside], customers.spend[~inside].dropna()
    pooled = ((len(ours) - 1) * ours.var() + (len(theirs) - 1) * theirs.var()) / (len(ours) + len(theirs) - 2)
    assert [one.column for one in found[:2]] == ["spend", "visits"]
    assert (found[0].inside, found[0].outside) == pytest.approx((ours.mean(), theirs.mean()))
    assert found[0].effect == pytest.approx((ours.mean() - theirs.mean()) / pooled**0.5)
    assert found[1].effect < 0


def test_a_contrast_finds_a_category(analysis_for, customers):
    inside = (customers.region == "south").to_numpy()
    first = contrast(analysis_for(customers)[table].columns, np.arange(len(customers)), inside)[0]
    assert (first.column, first.level, first.inside, first.outside) == ("region", "south", 1, 0)


def test_a_contrast_does_not_average_the_codes_of_a_group(analysis_for, customers):
    coded = customers.assign(shop=np.arange(len(customers)) % 3 + 1)
    inside = (coded.shop == 2).to_numpy()
    first = contrast(analysis_for(coded)[table].columns, np.arange(len(coded)), inside, {"shop": "group"})[0]
    assert (first.column, first.level, first.inside, first.outside) == ("shop", "2", 1, 0)


@pytest.mark.parametrize(("distance", "scaling"), [("braycurtis", "none"), ("gower", "minmax")])
def test_a_comparison_names_the_scaling_that_a_distance_brings(analysis_for, distance, scaling):
    amounts = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (30, 3)), columns=list("abc"))
    pinned = analysis_for(amounts, {"reduce": {"method": "mds"}})
    assert ("scaling", "standard", scaling) in compare(pinned, edited(pinned, {"distance": distance})).settings


@pytest.mark.parametrize(("everything", "words"), [(False, "not on the map"), (True, "no others")])
def test_an_empty_or_full_selection_says_why(analysis_for, customers, everything, words):
    with pytest.raises(UserError, match=words):
        contrast(analysis_for(customers)[table].columns, np.arange(600), np.full(600, everything))


def test_profiles_are_in_original_units_whatever_the_preparation(analysis_for, customers):
    analysis = analysis_for(customers, THREE | {"log": True, "missing": "impute"})
    labels, described = analysis[clustering].labels, analysis[profiles]
    numbers = customers[["age", "spend", "visits"]]
    assert described.moments.means[1:] == pytest.approx(numbers.groupby(labels).mean().to_numpy())
    assert described.moments.overall_deviations == pytest.approx(numbers.std().to_numpy())
    assert [len(rows) for rows in described.typical] == [5, 5, 5]
    assert all((labels[rows] == number).all() for number, rows in enumerate(described.typical, 1))


def test_a_cluster_name_follows_its_cluster_to_next_months_table(analysis_for, customers):
    analysis = analysis_for(customers, THREE)
    named = edited(analysis, names.name_cluster(analysis, 1, "young"))
    # Most of the young customers have left, so that they are now the smallest cluster.
    later = analysis_for(customers[(customers.age > 35) | (customers.index % 5 == 0)], named.recipe.as_json())
    assert {number: name.text for number, name in names.cluster_names(later).items()} == {3: "young"}
    assert names.cluster_colours(later) == {1: 2, 2: 3, 3: 1}
    assert names.cluster_names(edited(named, {"cluster.k": 2})) == {}
    assert edited(named, names.name_cluster(named, 1, " ")).recipe.cluster_names == ()


def test_clusters_of_evened_rows_are_described_by_their_shares(analysis_for):
    depth = np.tile([1, 50], 10) * np.repeat([1, 9], 10)
    counts = pd.DataFrame(np.repeat([[8, 2], [4, 6]], 10, axis=0) * depth[:, None], columns=["a", "b"])
    recipe = {"features": ["a", "b"], "even_totals": True, "cluster": {"method": "kmeans", "k": 2}}
    means = analysis_for(counts, recipe)[profiles].moments.means[1:]
    np.testing.assert_allclose(np.sort(means[:, 0]), np.median(10 * depth) * np.array([0.4, 0.8]))


def test_a_component_name_survives_a_flip_but_not_another_meaning(analysis_for):
    analysis = analysis_for("wine")
    named = edited(analysis, names.name_component(analysis, 1, "body"))
    assert names.component_names(edited(named, {"flip": [2], "reduce.components": 4}))[1].text == "body"
    assert names.component_names(edited(named, {"scaling": "none"})) == {}


def test_a_comparison_undoes_flips_and_renumbering(analysis_for, customers):
    pinned = analysis_for(customers, THREE)
    young = [int(row) + 1 for row in np.flatnonzero(customers.age < 35)[:250]]
    current = edited(pinned, {"set_aside": {"rows": young}, "cluster.method": "agglomerative", "flip": [1]})
    match = compare(pinned, current)
    assert match.numbers.tolist() == [0, 3, 1, 2]
    assert (len(match.moved), match.ari) == (0, 1)
    assert [path for path, *_ in match.settings] == ["set_aside", "cluster.method"]
    shared = np.isin(pinned[prepared].rows, current[prepared].rows)
    assert np.corrcoef(pinned[embedding].scores[shared, 0] * match.signs[0], current[embedding].scores[:, 0])[0, 1] > 0


def test_a_comparison_lists_the_rows_that_moved(analysis_for, customers):
    pinned = analysis_for(customers, THREE)
    match = compare(pinned, edited(pinned, {"cluster.k": 2}))
    assert match.moved.tolist() == pinned[prepared].rows[pinned[clustering].labels == 3].tolist()


def test_filled_gaps_do_not_blur_the_verdict(analysis_for, customers):
    gaps = np.random.default_rng(0).random((600, 3)) < 0.1
    customers[["age", "spend", "visits"]] = customers[["age", "spend", "visits"]].mask(gaps)
    found = analysis_for(customers, THREE)[verdict]
    assert found.verdict == "clear"
    assert found.rows == len(customers.dropna())
