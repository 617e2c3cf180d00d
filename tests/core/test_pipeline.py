import numpy as np
import pandas as pd
import pytest

from dimlens.core.analysis import Analysis, Pending
from dimlens.core.base import UserError
from dimlens.core.explain.stages import truth_agreement
from dimlens.core.export.summary import summary
from dimlens.core.pipeline import clustering, embedding, fitted, points, prepared, sweep

THREE_DIGITS = {"truth": "digit", "filters": [{"column": "digit", "values": [0, 1, 2]}]}

STORIES = [f"The price of oil rose again on day {day} of the talks." for day in range(40)]


def test_points_on_a_line_have_one_component(analysis_for):
    assert summary(analysis_for("line"))["explained_ratio"] == [1.0]


@pytest.mark.parametrize(
    ("sample", "scaling", "shares"),
    [
        ("iris", "none", [0.9246, 0.0531]),
        ("wine", "standard", [0.3620, 0.1921]),
        ("penguins", "standard", [0.6884, 0.1931]),
    ],
)
def test_published_shares(analysis_for, sample, scaling, shares):
    assert analysis_for(sample, {"scaling": scaling})[embedding].shares == pytest.approx(shares, abs=5e-5)


def test_three_digits_on_two_components(analysis_for):
    analysis = analysis_for("digits", {**THREE_DIGITS, "cluster": {"method": "kmeans", "on": "components"}})
    assert analysis[prepared].values.shape == (537, 64 - 8)
    assert analysis[sweep].suggested == 3
    assert analysis[truth_agreement].ari == pytest.approx(0.72, abs=0.005)


def test_dbscan_separates_the_moons_and_kmeans_does_not(analysis_for):
    def ari(cluster):
        return analysis_for("moons", {"truth": "source", "cluster": cluster})[truth_agreement].ari

    assert ari({"method": "dbscan"}) > 0.98
    assert ari({"method": "kmeans", "k": 2}) < 0.6


def test_whitened_scores_have_unit_variance_and_the_same_scree(analysis_for):
    plain, white = (analysis_for("wine", {"reduce": {"whiten": on}})[embedding] for on in (False, True))
    assert white.scores.var(axis=0, ddof=1) == pytest.approx([1, 1])
    assert white.variances == pytest.approx(plain.variances)


TSNE, KMEANS = {"reduce": {"method": "tsne"}}, {"cluster": {"method": "kmeans", "k": 5}}
DBSCAN, TREE = {"cluster": {"method": "dbscan", "eps": 0.5}}, {"cluster": {"method": "agglomerative", "k": 4}}


@pytest.mark.parametrize(
    ("base", "edits"),
    [
        ({}, {"features": ["bill_length_mm", "body_mass_g"]}),
        ({}, {"roles": {"year": "feature"}}),
        ({}, {"filters": [{"column": "body_mass_g", "low": 4000}]}),
        ({}, {"set_aside": {"rows": [1]}}),
        *(({}, {"scaling": scaling}) for scaling in ("none", "robust", "minmax")),
        ({}, {"log": True}),
        ({}, {"flip": [2]}),
        ({}, {"reduce.components": 3}),
        ({}, {"reduce.whiten": True}),
        ({}, {"reduce.rotation": "varimax"}),
        ({}, {"reduce.method": "nmf"}),
        ({"reduce": {"method": "nmf"}}, {"reduce.components": 3}),
        (TSNE, {"reduce.perplexity": 5}),
        (TSNE, {"reduce.components": 3}),
        (TSNE, {"seed": 1}),
        (KMEANS, {"cluster.k": 3}),
        (KMEANS, {"cluster.on": "components"}),
        (KMEANS, {"cluster.method": "agglomerative"}),
        (DBSCAN, {"cluster.eps": 0.7}),
        (DBSCAN, {"cluster.min_samples": 12}),
        (TREE, {"cluster.k": 3}),
        *((TREE, {"cluster.linkage": linkage}) for linkage in ("complete", "average", "single")),
    ],
    ids=str,
)
def test_every_control_changes_the_result(analysis_for, base, edits):
    before = analysis_for("penguins", base)
    after = before.with_recipe(before.recipe.edited(edits))
    old, new = (one[clustering].labels if "cluster" in base else one[embedding].scores for one in (before, after))
    assert old.shape != new.shape or not np.allclose(old, new)


@pytest.mark.parametrize(
    ("edits", "computed"),
    [
        ({"cluster.k": 4}, {"clustering"}),
        ({"truth": "sex", "roles": {"island": "label"}}, set()),
        ({"flip": [1]}, {"embedding"}),
        ({"reduce.components": 3}, {"fitted", "embedding"}),
        ({"scaling": "none"}, {"prepared", "fitted", "embedding", "sweep", "clustering"}),
    ],
)
def test_a_change_computes_only_what_depends_on_it(analysis_for, edits, computed):
    first = analysis_for("penguins", KMEANS)
    second = first.with_recipe(first.recipe.edited(edits))
    for analysis in (first, second):
        analysis[embedding], analysis[clustering]
    assert set(second.seconds) == computed


def test_an_impatient_analysis_names_the_slow_stage_and_finds_it_once_done(analysis_for):
    patient = analysis_for("digits", TSNE | {"filters": THREE_DIGITS["filters"]})
    patient[prepared]
    with pytest.raises(Pending) as waiting:
        Analysis(patient.dataset, patient.recipe, patient.cache, patience=0.01)[embedding]
    assert waiting.value.stage is fitted
    assert patient[fitted] is Analysis(patient.dataset, patient.recipe, patient.cache, patience=0.01)[embedding]


def test_a_flip_turns_scores_loadings_and_new_rows_together(analysis_for):
    plain, flipped = analysis_for("wine"), analysis_for("wine", {"flip": [2]})
    assert flipped[embedding].scores == pytest.approx(plain[embedding].scores * [1, -1])
    assert flipped[embedding].loadings[1] == pytest.approx(-plain[embedding].loadings[1])
    assert flipped[embedding].project(plain[prepared].values) == pytest.approx(flipped[embedding].scores)


def test_clustering_a_tsne_map_says_what_it_distorts(analysis_for):
    analysis = analysis_for("iris", TSNE | {"cluster": {"method": "kmeans", "k": 3, "on": "components"}})
    assert points(analysis).shape == (150, 2)
    assert "distorts" in str(analysis[clustering].notices[-1].message)


RANDOM = np.random.default_rng(0)
PAIR = pd.DataFrame(RANDOM.normal(size=(12, 2)), columns=["a", "b"])


@pytest.mark.parametrize(
    ("table", "recipe", "at", "words", "fixes"),
    [
        (pd.DataFrame({"id": range(40), "story": STORIES}), {}, "features", "story holds texts", 0),
        (pd.DataFrame({"story": STORIES}), {}, "features", "story holds texts", 0),
        (pd.DataFrame({"id": range(40), "title": [s[13:38] for s in STORIES]}), {}, "features", "title holds texts", 0),
        (pd.DataFrame({"感想": [f"{n}回目も店員が親切。" for n in range(40)]}), {}, "features", "感想 holds texts", 0),
        (pd.DataFrame({"a;b": [f"Isle of Man;{n}" for n in range(40)]}), {}, "features", "separator", 0),
        (pd.DataFrame({"a": list("xyzw"), "b": list("pqrs")}), {}, "features", "No column holds numbers", 0),
        (PAIR[:1], {}, "reading", "at least 2", 0),
        (pd.DataFrame({"a": [1.5] * 5, "b": [2.5] * 5}), {}, "features", "a (", 0),
        (PAIR, {"features": []}, "features", "Choose at least one", 1),
        (PAIR, {"filters": [{"column": "a", "low": 99}]}, "filters", "leave 0 rows", 1),
        (PAIR, {"cluster": {"method": "kmeans", "k": 13}}, "cluster.k", "12", 1),
        (PAIR, {"cluster": {"method": "agglomerative", "k": 13}}, "cluster.k", "12", 1),
        (PAIR, {"reduce": {"method": "tsne", "perplexity": 30}}, "reduce.perplexity", "12", 1),
        (PAIR, {"reduce": {"components": 3}}, "reduce.components", "2", 1),
        (PAIR.assign(c=list("xy") * 6), {"features": ["a", "c"]}, "reduce.method", "FAMD", 2),
        (PAIR.assign(c=[-1e308, 1e308] * 6), {}, "features", "c", 1),
    ],
)
def test_bad_input_names_its_cause_and_control_and_its_fix_works(analysis_for, table, recipe, at, words, fixes):
    analysis = analysis_for(table, recipe)
    with pytest.raises(UserError) as refusal:
        summary(analysis)
    assert (refusal.value.notice.at, len(refusal.value.notice.fixes)) == (at, fixes)
    assert words in str(refusal.value)
    for fix in refusal.value.notice.fixes:
        assert summary(analysis.with_recipe(analysis.recipe.edited(fix.edits)))["rows_used"] == len(table)


@pytest.mark.parametrize("method", ["pca", "nmf", "tsne"])
@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (PAIR[["a"]], 12),
        (PAIR.assign(c=7.5), 12),
        (PAIR.mask(np.eye(12, 2, dtype=bool), np.inf), 10),
        (pd.concat([PAIR] * 3, ignore_index=True), 36),
        (pd.DataFrame(RANDOM.normal(size=(8, 40))).add_prefix("v"), 8),
    ],
    ids=["one column", "constant", "infinities", "duplicates", "wide"],
)
def test_awkward_tables_still_give_a_result(analysis_for, table, rows, method):
    analysis = analysis_for(table, {"reduce": {"method": method}, "cluster": {"method": "kmeans"}})
    assert sum(summary(analysis)["cluster_sizes"]) == rows
    assert np.isfinite(analysis[embedding].scores).all()
