from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_circles, make_moons

import dimlens
from dimlens.core.base import unwatched
from dimlens.core.cluster import agglomerative, dbscan, graph, hdbscan, kmeans
from dimlens.core.cluster.separation import SAMPLE_ROWS, Separation, follows_gaps, has_groups
from dimlens.core.explain.stages import verdict
from dimlens.core.explain.structure import structure

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
NULLS = {
    "uniform": lambda random: random.random((200, 2)),
    "Gaussian": lambda random: random.normal(size=(200, 4)),
    "elongated": lambda random: random.normal(size=(200, 3)) + random.normal(0, 6, (200, 1)),
    "skewed": lambda random: random.lognormal(size=(200, 2)),
    "yes or no": lambda random: random.integers(0, 2, (200, 3)),
    "few rows": lambda random: random.normal(size=(20, 3)),
    "many columns": lambda random: random.normal(size=(40, 300)),
}


def judge(module, values, seed=0, **settings):
    points = (values - values.mean(0)) / values.std(0, ddof=1)
    method, options = module.METHOD, module.METHOD.options(**settings)
    clustering = method.cut(points, method.sweep(points, options, seed, unwatched), options, seed)
    return structure(points, method, clustering, seed, unwatched)


def reasons(found):
    return [finding.sentence.key.removeprefix("structure.") for finding in found.findings]


def blobs(count, rows):
    return 10 * np.eye(count)[np.arange(rows) % count] + np.random.default_rng(0).normal(size=(rows, count))


@pytest.fixture(scope="module")
def penguins():
    return pd.read_csv(Path(dimlens.__file__).parent / "datasets" / "penguins.csv")[MEASUREMENTS].dropna().to_numpy()


@pytest.mark.parametrize("make", NULLS.values(), ids=NULLS)
def test_data_without_clusters_has_none(make):
    verdicts = [
        judge(module, make(np.random.default_rng(seed)), seed).verdict
        for module, seeds in ((kmeans, 5), (agglomerative, 2), (dbscan, 2), (hdbscan, 2))
        for seed in range(seeds)
    ]
    assert "clear" not in verdicts
    assert verdicts.count("weak") <= 1


def test_noise_that_dbscan_breaks_up_has_none():
    found = judge(dbscan, np.random.default_rng(0).random((400, 2)), eps=0.2)
    assert len(found.stability) > 10
    assert found.verdict == "none"
    assert reasons(found)[0] == "no_gap"


@pytest.mark.parametrize("module", [kmeans, agglomerative, dbscan, graph, hdbscan])
def test_separate_blobs_are_clear(module):
    found = judge(module, blobs(4, 240))
    assert (found.verdict, found.evidence.touching, found.sampled) == ("clear", (), False)
    assert min(found.stability) > 0.95
    assert reasons(found) == ["apart", "stable"]


@pytest.mark.parametrize(("module", "touching"), [(kmeans, ((1, 3),)), (agglomerative, ())])
def test_penguins_are_clear_and_kmeans_misses_the_narrow_gap(penguins, module, touching):
    assert judge(module, penguins).verdict == "clear"
    three = judge(module, penguins, k=3)
    assert (three.verdict, three.evidence.touching) == ("clear", touching)
    assert judge(module, penguins, k=6).verdict == "weak"


def test_curved_clusters_are_clear_only_when_the_method_follows_them():
    moons = make_moons(400, noise=0.06, random_state=0)[0]
    assert judge(dbscan, moons).verdict == "clear"
    assert judge(dbscan, make_circles(400, noise=0.05, factor=0.4, random_state=0)[0]).verdict == "clear"
    assert reasons(judge(kmeans, moons, k=2))[0] == "misplaced"


def test_density_methods_are_not_advised_where_they_would_fail():
    moons, random = make_moons(400, noise=0.06, random_state=0)[0], np.random.default_rng(0)
    assert reasons(judge(kmeans, moons @ random.normal(size=(2, 20)), k=2))[0] == "crossing"


def test_one_gap_speaks_for_a_few_clusters_but_not_for_a_dozen_slices():
    random, side = np.random.default_rng(0), np.arange(400) % 2
    points = random.normal(size=(400, 4)) + np.outer(side, [8, 0, 0, 0])
    slices = 1 + side + 2 * random.integers(6, size=400)
    assert has_groups(points, slices, 0) and not follows_gaps(points, slices, 0, 6)
    assert follows_gaps(points, 1 + side, 0, 6)
    assert follows_gaps(points, slices, 0, slices.max()) and not follows_gaps(points, slices, 0, slices.max(), 0.5)


def test_small_communities_are_not_lost_by_resampling_alone():
    points = np.repeat(10 * np.eye(20), 18, axis=0) + np.random.default_rng(0).normal(size=(360, 20))
    found = judge(graph, points, resolution=0.3)
    assert (len(found.stability), found.verdict) == (20, "clear")


def test_interlocking_combs_are_clear():
    x, y = np.random.default_rng(0).random((2, 3000))
    tooth = (y * 10).astype(int)
    in_tooth = (y * 10 % 1 < 0.5) & np.where(tooth % 2, x > 0.3, x < 0.7)
    found = judge(hdbscan, np.c_[x, y][in_tooth | (x < 0.2) | (x > 0.8)], min_cluster_size=300)
    assert (len(found.stability), found.verdict) == (2, "clear")


def test_stable_slices_through_rings_are_not_clear():
    random = np.random.default_rng(0)
    angle, radius = random.uniform(0, 2 * np.pi, 1500), np.r_[[1.0] * 500, random.uniform(1.2, 1.6, 500), [1.8] * 500]
    found = judge(kmeans, np.c_[np.cos(angle), np.sin(angle)] * radius[:, None], k=3)
    assert (found.verdict, reasons(found)[0]) == ("weak", "misplaced")


def test_groups_that_overlap_but_are_tight_and_stable_are_clear():
    found = judge(kmeans, load_wine().data, k=3)
    assert (found.verdict, reasons(found)) == ("clear", ["overlapping", "stable"])


def test_thin_spirals_and_a_gap_along_a_minor_axis_are_groups():
    random, arm = np.random.default_rng(0), np.arange(300) % 2
    turn = np.sqrt(np.linspace(4, 150, 300))
    spirals = turn[:, None] * np.c_[np.cos(turn + np.pi * arm), np.sin(turn + np.pi * arm)]
    assert has_groups(spirals + random.normal(0, 0.1, (300, 2)), arm + 1, 0)
    sheets = random.normal(size=(300, 5)) * [10, 10, 10, 10, 0.1] + np.outer(arm, [0, 0, 0, 0, 1])
    assert has_groups(sheets, arm + 1, 0)


def test_gaps_that_only_the_components_have_do_not_count():
    random = np.random.default_rng(0)
    ratings = np.clip(np.round(3 + 0.8 * random.normal(size=(2000, 1)) + 0.8 * random.normal(size=(2000, 5))), 1, 5)
    keys = {"reduce": {"components": 1}, "cluster": {"method": "kmeans", "k": 3, "on": "components"}}
    assert dimlens.analyse(pd.DataFrame(ratings).add_prefix("q"), **keys).summary()["structure"] == "none"


def test_gaps_that_only_a_map_has_do_not_count():
    square = np.random.default_rng(0).random((300, 2))
    torn, method, options = square + 5 * (square[:, :1] > 0.5), kmeans.METHOD, kmeans.METHOD.options(k=2)
    found = method.cut(torn, method.sweep(torn, options, 0, unwatched), options, 0)
    assert structure(torn, method, found, 0, unwatched).verdict == "clear"
    assert structure(torn, method, found, 0, unwatched, square).verdict == "none"
    assert has_groups(torn, found.labels, 0) and not has_groups(square, found.labels, 0)


def test_an_arbitrary_cut_through_a_blob_is_unstable():
    found = judge(kmeans, blobs(6, 600), k=9)
    assert found.verdict == "weak"
    assert max(found.stability) > 0.8 > 0.7 > min(found.stability)


def test_many_rows_are_sampled_and_it_says_so():
    found = judge(kmeans, blobs(3, 9_000))
    assert (found.verdict, found.sampled, found.rows) == ("clear", True, SAMPLE_ROWS)
    assert "2,000 of the 9,000" in str(found.notices[0].message)


def test_a_far_cluster_too_small_for_the_sample_is_clear_but_a_tail_is_not():
    points = np.random.default_rng(0).normal(size=(40_000, 3))
    points[:40] += 100
    assert judge(kmeans, points, k=2).verdict == "clear"
    tailed = judge(kmeans, np.random.default_rng(0).lognormal(0, 1.5, (40_000, 1)), k=4)
    assert (tailed.verdict, tailed.rows) == ("none", SAMPLE_ROWS)


def test_says_why_there_is_nothing_to_test():
    assert judge(kmeans, blobs(2, 100), k=1).sentence.key == "structure.no_split"
    assert judge(kmeans, blobs(2, 100), k=1).verdict is None
    assert judge(kmeans, blobs(2, 8)).sentence.key == "structure.few_rows"
    assert judge(kmeans, blobs(2, 20), k=19).sentence.key == "structure.small_clusters"


def test_repeats_for_a_seed(penguins):
    first, second = (judge(agglomerative, penguins, seed=3, k=4) for _ in range(2))
    assert repr(first) == repr(second)


def test_islands_that_a_map_makes_by_chance_are_unstable():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 10))).add_prefix("x")
    keys = {"reduce": {"method": "umap", "neighbours": 3}, "cluster": {"method": "kmeans", "k": 4, "on": "components"}}
    assert max(dimlens.analyse(noise, **keys)._analysis[verdict].stability) < 0.5


def test_real_groups_come_back_on_maps_of_fewer_rows_than_the_perplexity():
    keys = {"reduce": {"method": "tsne", "perplexity": 40}, "cluster": {"method": "kmeans", "k": 3, "on": "components"}}
    table = pd.DataFrame(np.random.default_rng(0).normal(np.repeat(15 * np.eye(3), 20, axis=0))).add_prefix("x")
    assert dimlens.analyse(table, **keys)._analysis[verdict].stability == (1, 1, 1)


@pytest.mark.parametrize(("apart", "k", "expected"), [(0, 3, "weak"), (12, 2, "clear")])
def test_the_repeated_rows_of_a_panel_are_no_evidence_of_groups(analysis_for, apart, k, expected):
    random = np.random.default_rng(0)
    states = random.normal(size=(50, 1, 6))
    states[::2, :, :3] += apart
    frame = pd.DataFrame((states + random.normal(0, 0.15, (50, 22, 6))).reshape(-1, 6), columns=list("abcdef"))
    frame = frame.assign(state=[f"state {row // 22}" for row in frame.index], year=1980 + frame.index % 22)
    found = analysis_for(frame, {"cluster": {"method": "kmeans", "k": k}})[verdict]
    assert (found.verdict, "repeats" in reasons(found)) == (expected, not apart)


@pytest.mark.parametrize(("apart", "expected"), [(0, "weak"), (8, "clear")])
def test_the_levels_of_one_category_are_no_evidence_of_groups(analysis_for, apart, expected):
    random, level = np.random.default_rng(0), np.arange(300) % 4
    frame = pd.DataFrame({"region": np.array(list("NESW"))[level], "size": random.normal(apart * level)})
    recipe = {"features": list(frame), "reduce": {"method": "famd"}, "cluster": {"method": "kmeans", "k": 4}}
    found = analysis_for(frame, recipe)[verdict]
    assert (found.verdict, "only_levels" in reasons(found)) == (expected, not apart)


def states_by_years(count):
    random = np.random.default_rng(0)
    values = random.normal(size=(count, 1, 5)) + random.normal(0, 0.05, (count, 16, 5))
    frame = pd.DataFrame(values.reshape(-1, 5), columns=list("abcde"))
    return frame.assign(state=[f"state {row // 16}" for row in frame.index], year=1980 + frame.index % 16)


@pytest.mark.parametrize(("states", "k", "expected"), [(20, 20, "weak"), (20, 14, "weak"), (3, 3, "clear")])
def test_the_verdict_says_when_the_clusters_are_a_panels_things(analysis_for, states, k, expected):
    found = analysis_for(states_by_years(states), {"cluster": {"method": "kmeans", "k": k}})[verdict]
    assert (found.verdict, "only_things" in reasons(found)) == (expected, expected == "weak")


def test_auto_gives_groups_of_a_panels_things():
    frame = states_by_years(20)
    clusters = dimlens.analyse(frame, cluster={"method": "auto"}).clusters
    assert clusters.max() <= 6 and frame.state.groupby(clusters).nunique().min() > 1


@pytest.mark.parametrize("method", ["kmeans", "agglomerative", "mixture"])
def test_the_suggested_k_counts_kinds_of_a_panels_things(method):
    assert dimlens.analyse(states_by_years(15), cluster={"method": method}).clusters.max() <= 3


def test_format_1_keeps_its_suggested_k_in_a_panel():
    assert dimlens.analyse(states_by_years(8), {"version": 1, "cluster": {"method": "kmeans"}}).clusters.max() == 8


def test_a_hair_of_tightness_does_not_turn_clear_into_none():
    reference = np.linspace(0.6, 0.64, 16)
    apart = Separation(3.4 * (1 - np.eye(2)), np.linspace(2, 3, 16), 0.0, reference, 0.0, False)
    tight, nearly, loose = (replace(apart, within=apart.tight_within + by) for by in (-1e-3, 1e-3, 0.03))
    assert tight.gap > tight.needed_gap
    assert nearly.gap < nearly.needed_gap and nearly.any_sign
    assert not loose.any_sign


def test_one_large_stable_cluster_does_not_make_the_others_stable():
    random = np.random.default_rng(0)
    found = judge(kmeans, np.r_[random.normal(0, 0.02, (400, 8)), random.normal(4, 1, (100, 8))], k=5)
    assert found.evidence.stable_share >= 0.8 and reasons(found)[1] == "unstable"
