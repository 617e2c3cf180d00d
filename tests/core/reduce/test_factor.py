"""Factors, oblique rotations and scales. Numbers are from psych 2.2.9 and factanal in R 4.2.2, on the wine sample."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from dimlens import analyse
from dimlens.core.base import UserError
from dimlens.core.charts.loading_plot import draw_loading_plot
from dimlens.core.charts.numbers import loading_table
from dimlens.core.explain.scales import scales
from dimlens.core.explain.stages import outliers
from dimlens.core.pipeline import embedding, prepared
from dimlens.core.reduce import factor
from dimlens.core.samples import FOLDER

WINE = pd.read_csv(FOLDER / "wine.csv").select_dtypes("number")
# Loadings of alcohol, flavanoids and colour, factor by factor; the shares; the first row's scores.
PSYCH = {
    ("factor", "none"): (
        [0.31836, 0.91462, -0.16531, 0.67528, 0.04235, 0.82474, -0.2348, 0.30453, -0.21525],
        [0.33077, 0.15754, 0.09546],
        [1.3815, 0.51968, -0.37793],
    ),
    ("factor", "varimax"): (
        [0.0457, 0.92757, -0.41261, 0.77924, 0.26536, 0.74762, -0.05646, 0.01597, 0.1571],
        [0.30842, 0.17519, 0.10018],
        [0.9763, 1.03139, -0.55182],
    ),
    ("factor", "oblimin"): (
        [0.14964, 0.96272, -0.2386, 0.73222, 0.03048, 0.84031, -0.15935, -0.00068, 0.05869],
        [0.30786, 0.16047, 0.11545],
        [1.19158, 0.74246, -0.98855],
    ),
    ("factor", "promax"): (
        [-0.06003, 0.94428, -0.49529, 0.80812, 0.15171, 0.80132, -0.12605, 0.12061, 0.03962],
        [0.31128, 0.17443, 0.09807],
        [1.13864, 1.0835, -0.57305],
    ),
    ("pca", "oblimin"): (
        [0.06363, 0.92699, -0.38805, 0.85402, 0.08633, 0.80795, -0.06958, 0.04263, 0.10526],
        [0.34163, 0.19321, 0.13047],
        [1.36648, 1.29452, -0.22007],
    ),
}


def recipe(**options):
    return {"reduce": {"method": "factor", "components": 3, **options}}


@pytest.mark.parametrize(("method", "rotation"), PSYCH)
def test_loadings_shares_and_scores_are_those_of_psych(analysis_for, method, rotation):
    fit = analysis_for(WINE, recipe(method=method, rotation=rotation, whiten=True))[embedding]
    loadings, shares, scores = PSYCH[method, rotation]
    close = 5e-3 if rotation in ("varimax", "promax") else 2e-4  # R's varimax stops early
    assert_allclose(fit.loadings[:, [0, 6, 9]].ravel(), loadings, atol=close)
    assert_allclose(fit.shares, shares, atol=close)
    assert_allclose(fit.scores[0], scores, atol=2 * close)


def test_communalities_correlations_and_the_test_of_fit(analysis_for):
    summary = analyse(WINE, recipe(), scaling="none", flip=[3]).summary()
    assert_allclose(summary["communalities"][:4], [0.61249, 0.27347, 0.47837, 0.92715], atol=1e-4)
    assert_allclose(
        np.array(summary["factor_correlations"])[[0, 0, 1], [1, 2, 2]], [0.04935, 0.30418, 0.01387], atol=2e-4
    )
    told = " ".join(map(str, analysis_for(WINE, recipe())[embedding].findings))
    assert "0.054" in told and "χ² = 158.5, df = 42" in told and "RMSEA is 0.125" in told


def test_principal_axes_are_those_of_psych_run_to_the_end(analysis_for):
    fit = analysis_for(WINE, recipe(extraction="principal_axis"))[embedding]
    assert_allclose(fit.communalities[:5], [0.64232, 0.30547, 0.6265, 0.74978, 0.19962], atol=1e-4)


def test_oblique_components_correlate_as_they_say(analysis_for):
    analysis = analysis_for(WINE, recipe(method="pca", rotation="promax"))
    fit, values = analysis[embedding], analysis[prepared].values
    assert_allclose(fit.loadings[0, [0, 6, 9]], [-0.08921, 0.9126, -0.53206], atol=5e-3)  # psych's kaiser()
    together = np.corrcoef(fit.scores.T, values.T)
    assert_allclose(together[:3, :3], fit.factor_correlations, atol=1e-10)
    assert_allclose(together[:3, 3:], fit.structure, atol=1e-10)
    turned, upright = analysis[outliers], analysis_for(WINE, recipe(method="pca"))[outliers]
    assert_allclose([turned.t2, turned.residual], [upright.t2, upright.residual])


@pytest.mark.parametrize("options", [{"method": "pca", "rotation": "promax"}, {"method": "nmf"}])
def test_the_loading_plot_counts_shared_variance_once(scene_for, options):
    scene = scene_for(WINE, recipe(**options))
    values, plane = scene[prepared].values, np.column_stack([np.ones(len(WINE)), scene[embedding].scores[:, :2]])
    explained = 1 - np.linalg.lstsq(plane, values)[1] / (len(WINE) - 1)
    assert (
        f"{WINE.columns[explained.argmax()]} is shown best: {explained.max():.0%}" in draw_loading_plot(scene).sentence
    )


@pytest.fixture
def answers():
    i = np.arange(120)
    a, b = i * 7 % 5, i // 5 * 3 % 5

    def item(trait, k):
        return np.clip(trait + (i * i * k + i // k) % 7 // 3, 1, 5)

    items = {"a1": item(a, 2), "a2": item(a, 3), "a3": 6 - item(a, 4)}
    return pd.DataFrame(items | {"b1": item(b, 5), "b2": item(b, 6), "b3": item(b, 8)})


def test_scales_are_those_of_score_items(analysis_for, answers):
    analysis = analysis_for(answers, {"reduce": {"method": "factor"}})
    assert analysis[embedding].options.components == 2
    found = {int(scale.items.min()): (j, scale) for j, scale in analysis[scales].by_factor.items()}
    (position, first), (_, second) = found[0], found[3]
    assert_allclose([first.alpha, second.alpha], [0.9418, 0.93676], atol=1e-4)
    flip = [position + 1] if first.reversed.sum() == 2 else []
    rows = analyse(answers, {"reduce": {"method": "factor"}, "flip": flip}).rows()
    assert_allclose(rows[f"F{position + 1}_scale"][:4], [1, 2.66667, 4.33333, 1.33333], atol=1e-5)


def test_a_scale_takes_the_name_of_its_factor(analysis_for, answers):
    recipe = {"reduce": {"method": "factor"}}
    looks = dict(zip(answers, analysis_for(answers, recipe)[embedding].loadings[1].tolist(), strict=True))
    rows = analyse(answers, recipe | {"component_names": [{"text": "calm", "looks_like": looks}]}).rows()
    assert list(rows.filter(like="_scale")) == ["F1_scale", "F2_scale", "F2_scale: calm"]
    assert rows["F2_scale: calm"].equals(rows["F2_scale"])


def test_the_loading_table_is_sorted_and_blanked(scene_for):
    scene = scene_for(WINE, recipe())
    head, *rows = loading_table(scene.analysis).worded(scene)
    assert head == ["Column", "F1", "F2", "F3", "Communality"]
    assert rows[0] == ["flavanoids", "0.96", "", "", "0.93"]
    assert rows[-2] == ["Correlation with F1", "", "0.05", "-0.30", ""]


@pytest.mark.parametrize(
    ("table", "components", "words"),
    [
        (WINE.iloc[:, :2], 1, "takes 3 to"),
        (WINE.iloc[:10], 1, "more rows than columns"),
        (WINE.iloc[:, :5], 3, "at most 2 factors"),
        (WINE.assign(both=WINE["ash"] - WINE["hue"]), 2, "one of ash, hue, both follows"),
    ],
)
def test_unsuitable_input_has_a_way_out_that_works(analysis_for, table, components, words):
    analysis = analysis_for(table, recipe(components=components))
    with pytest.raises(UserError, match=words) as refusal:
        analysis[embedding]
    for fix in refusal.value.notice.fixes:
        assert analysis.with_recipe(analysis.recipe.edited(fix.edits))[embedding].scores.size


@pytest.mark.parametrize("extraction", ["ml", "principal_axis"])
def test_a_heywood_case_is_named(analysis_for, extraction):
    fit = analysis_for("iris", recipe(components=1, extraction=extraction))[embedding]
    [warning] = [str(notice.message) for notice in fit.notices if notice.warning]
    assert "petal" in warning and "Heywood" in warning and fit.communalities.max() < 1


@pytest.mark.parametrize("components", [6, 8])
def test_one_click_ends_a_heywood_case(analysis_for, components):
    analysis = analysis_for(WINE, recipe(components=components))
    [warning] = [notice for notice in analysis[embedding].notices if notice.warning]
    fewer = analysis.with_recipe(analysis.recipe.edited(warning.fixes[0].edits))[embedding]
    assert fewer.options.method == "factor" and not any("Heywood" in str(one.message) for one in fewer.notices)


def test_fewer_factors_are_not_offered_where_they_do_not_help(analysis_for):
    ash = WINE.iloc[:, :7].assign(again=WINE["ash"] + np.random.default_rng(0).normal(0, 0.01, len(WINE)))
    [warning] = [notice for notice in analysis_for(ash, recipe(components=2))[embedding].notices if notice.warning]
    assert [str(fix.label) for fix in warning.fixes] == ["Use PCA"]


def test_a_fit_that_does_not_converge_is_refused(analysis_for, monkeypatch):
    def unsettled(*_):
        raise ArithmeticError

    monkeypatch.setitem(factor.EXTRACTIONS, "ml", unsettled)
    with pytest.raises(UserError, match="did not converge") as refusal:
        analysis_for(WINE, recipe())[embedding]
    assert refusal.value.notice.fixes[-1].edits == {"reduce.extraction": "principal_axis"}


@pytest.mark.parametrize("flip", [[], [1, 2]])
def test_a_scale_is_reversed_on_its_own_steps(analysis_for, answers, flip):
    mixed = answers.assign(**{name: answers[name].replace({4: 5, 5: 7}) for name in ("b1", "b2", "b3")})
    recipe = {"reduce": {"method": "factor", "components": 2}, "flip": flip}
    rows = analyse(mixed, recipe).rows()
    for position, scale in analysis_for(mixed, recipe)[scales].by_factor.items():
        items = mixed.iloc[:, scale.items]
        ends = 6 if "a1" in items else 8
        assert_allclose(rows[f"F{position + 1}_scale"], np.where(scale.reversed, ends - items, items).mean(axis=1))
