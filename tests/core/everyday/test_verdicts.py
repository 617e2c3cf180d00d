"""Which clusters Auto offers, and what the verdict says."""

import re
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from everyday import (
    ROWS,
    drawn,
    measurements,
)

from dimlens import analyse
from dimlens.core.cluster import auto
from dimlens.core.explain.stages import verdict
from dimlens.core.export.methods import methods_paragraph


def test_segments_do_not_merely_repeat_a_category():
    frame = measurements(6).assign(region=drawn(["North", "South", "East", "West"]))
    frame[["m1", "m2"]] += 3 * frame[["m0"]].to_numpy()
    result = analyse(frame, reduce={"method": "famd"}, cluster={"method": "auto"})
    assert "segments" in result.finding()
    assert pd.Series(result.clusters).groupby(frame.region).nunique().max() > 1


@pytest.mark.parametrize(
    "recipe", [{"reduce": {"components": 4}, "cluster": {"method": "auto"}}, {"cluster": {"method": "mixture"}}]
)
def test_the_japanese_methods_text_keeps_to_the_plain_style_of_a_paper(scene_for, recipe):
    frame = measurements() + np.repeat([0, 60], ROWS // 2)[:, None]
    frame["m3"] = frame.m0 - frame.m1
    scene = scene_for(frame, recipe | {"features": list(frame)})
    text = methods_paragraph(scene.analysis, "ja", checked=[verdict])
    assert "た。" in text and not re.search("(ます|ました|ません|です|でした)。", text)


def test_auto_gives_no_segment_of_one_far_row():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(rng.normal(size=(600, 1)) * 0.8 + rng.normal(size=(600, 8))).add_prefix("m")
    frame.loc[0, "m0"] = 60
    with mock.patch.object(auto, "_sizeable_communities", return_value=None):  # as where each has a small one
        assert min(analyse(frame, cluster={"method": "auto"}).summary()["cluster_sizes"]) >= 15


@pytest.mark.parametrize(("apart", "expected"), [(0, "weak"), (80, "clear")])
def test_clusters_that_only_repeat_ready_made_dummies_are_not_clear(apart, expected):
    waves = np.arange(ROWS) % 4
    frame = (measurements(2) + apart * waves[:, None]).assign(**{f"wave{n}": (waves == n) * 1 for n in range(4)})
    result = analyse(frame, features=list(frame), cluster={"method": "kmeans", "k": 4})
    assert result.summary()["structure"] == expected


def test_clusters_of_who_spends_nothing_on_what_are_not_clear():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(5, 0.5, (400, 2)) * (rng.random((400, 2)) < 0.5), columns=["tobacco", "drink"])
    result = analyse(
        frame.assign(food=rng.normal(50, 9, 400)), log=["tobacco", "drink"], cluster={"method": "kmeans", "k": 4}
    )
    assert result.summary()["structure"] == "weak"


@pytest.mark.parametrize("seed", range(4))
def test_the_steps_of_school_years_are_no_clear_gap(seed):
    rng = np.random.default_rng(seed)
    grade = rng.choice([9, 10, 11, 12], 2_000, p=[0.29, 0.21, 0.21, 0.29])
    frame = pd.DataFrame(rng.normal(50, 9, (2_000, 3))).add_prefix("m")
    frame = frame.assign(grade=grade, age=grade + rng.choice([5, 6], 2_000, p=[0.4, 0.6]))
    assert analyse(frame, cluster={"method": "kmeans", "k": 2}).summary()["structure"] != "clear"


def test_tick_boxes_are_not_called_levels_and_no_segment_repeats_one():
    frame = pd.DataFrame(np.random.default_rng(3).random((1_500, 14)) < np.geomspace(0.35, 0.012, 14)).astype(int)
    result = analyse(frame.add_prefix("brand"), cluster={"method": "auto"})
    told = " ".join(result.summary()["notes"])
    assert "had no part" in told and "rare level" not in told
    assert len(result.summary()["cluster_sizes"]) > 2


def test_a_core_and_its_halo_are_no_segments():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(0, 0.3, (900, 2)), rng.normal((1.6, 0), 2, (100, 2))])
    assert not auto._are_segments(points, np.repeat([0, 1], [900, 100]))
    points[900:, 0] += 4
    assert auto._are_segments(points, np.repeat([0, 1], [900, 100]))


def test_the_zeros_of_a_second_column_are_no_gap_of_their_own():
    rng = np.random.default_rng(0)
    kind = rng.choice(3, 900, p=[0.45, 0.35, 0.2])
    frame = pd.DataFrame(rng.lognormal(5, 0.4, (900, 2)), columns=["pasture", "works"]).assign(x=rng.normal(size=900))
    frame = frame.assign(pasture=frame.pasture * (kind == 1), works=frame.works * (kind != 2))
    result = analyse(frame, log=["pasture", "works"], cluster={"method": "kmeans", "k": 3})
    assert result.summary()["structure"] == "weak"


def test_rows_that_repeat_make_no_gaps():
    weeks = pd.DataFrame(np.random.default_rng(0).normal(size=(130, 4))).add_prefix("price")
    receipts = weeks.loc[weeks.index.repeat(np.random.default_rng(1).integers(1, 19, 130))]
    judged = analyse(receipts.reset_index(drop=True), cluster={"method": "auto"})._analysis[verdict]
    assert judged.verdict == "none"
    assert [str(one.message) for one in judged.notices] == [
        f"{len(receipts) - 130:,} rows that repeat another are not counted again."
    ]


def test_clusters_are_not_clear_while_most_are_too_small_to_check():
    frame = measurements(2) + np.repeat([0, 90], ROWS // 2)[:, None]
    frame.iloc[:3] = [[600, 0], [0, 600], [-500, -500]]
    judged = analyse(frame, cluster={"method": "kmeans", "k": 5})._analysis[verdict]
    assert judged.verdict == "weak" and "too few to check" in str(judged.findings[0].sentence)


def test_two_amounts_that_are_zero_for_the_same_rows_are_one_fact():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(5, 0.4, (600, 2)) * (rng.random((600, 1)) < 0.6), columns=["limit", "share"])
    judged = analyse(frame.assign(x=rng.normal(size=600)), cluster={"method": "kmeans", "k": 2})._analysis[verdict]
    assert judged.verdict == "weak" and "limit, share" in str(judged.findings[0].sentence)


def test_new_rows_join_a_small_cluster_of_a_mixture():
    rng = np.random.default_rng(0)

    def rows(many, few):
        return pd.DataFrame(np.vstack([rng.normal(size=(many, 12)), rng.normal(3, 0.5, (few, 12))])).add_prefix("m")

    result = analyse(rows(300, 12), cluster={"method": "mixture", "k": 2, "covariance": "full"})
    assert result.place(rows(5, 5)).cluster.tolist() == [1] * 5 + [2] * 5


def test_the_cells_of_two_categories_restate_their_levels():
    sex, origin = drawn([0, 1]), drawn([0, 1], 2)
    points = np.column_stack([measurements(4), sex, origin])
    assert auto._restate_levels(points, 2 * sex + origin)
    assert not auto._restate_levels(points, 2 * sex + (points[:, 0] > 50))
