"""Sentences computed from a result, for the page and the report."""

from dataclasses import replace

from ..base import Message, say
from ..explain.components import high_and_low
from ..explain.stages import adequacy, verdict
from ..explain.structure import JUDGED_SHARE, SPLIT_OFF_SHARE, STABLE, STABLE_SHARE
from ..pipeline import embedding
from ..reduce.conventions import p_value
from ..view.scene import Scene
from .parts.base import IN_A_SENTENCE, short

LEADING_AXES, EQUAL_AXES = 10, 50


def _high_and_low(scene: Scene, high: list[str], low: list[str], neither: str) -> str:
    parts = [high and scene.t("findings.high", names=high), low and scene.t("findings.low", names=low)]
    return scene.sentences(part or None for part in parts) or scene.t(neither)


def described_components(scene: Scene) -> int:
    """How many get a sentence and a name. Principal axes fade, but a late factor or part means as much as the first."""
    fit = scene[embedding]
    fading = fit.signed_axes and fit.communalities is None and not fit.options.rotated
    return LEADING_AXES if fading else min(max(LEADING_AXES, fit.scores.shape[1]), EQUAL_AXES)


def component_sentence(scene: Scene, position: int) -> str:
    high, low = (
        [short(scene.feature(j), IN_A_SENTENCE) for j in side] for side in high_and_low(scene[embedding], position)
    )
    return _high_and_low(scene, high, low, "findings.no_leading_column")


def adequacy_sentences(scene: Scene) -> list[str]:
    found = scene[adequacy]
    shown = round(found.kmo, 2)
    grade = "good" if shown >= 0.8 else "fair" if shown >= 0.6 else "poor"
    kmo = scene.t(f"findings.kmo_{grade}", kmo=found.kmo)
    if found.bartlett_p is None:
        return [kmo, scene.t("kinds.matrix.no_bartlett")]
    bartlett = "findings.correlated" if found.bartlett_p < 0.05 else "findings.uncorrelated"
    return [kmo, scene.t(bartlett, chi2=found.bartlett_chi2, df=found.bartlett_df, p=p_value(found.bartlett_p))]


def cited(scene: Scene, message: Message) -> str:
    """A sentence that lists `clusters`, each by the name that the legend has for it."""
    names = {number: say("findings.quoted", name=name) for number, name in scene.cluster_names.items()}
    clusters = [names.get(number, number) for number in message.values.get("clusters", ())]
    return scene.text(replace(message, values={**message.values, "clusters": clusters}))


def verdict_sentence(scene: Scene) -> str:
    found = scene[verdict]
    parts = [found.sentence, *(one.sentence for one in found.findings), *(notice.message for notice in found.notices)]
    return scene.sentences(cited(scene, part) for part in parts)


def verdict_numbers(scene: Scene) -> list[list[str]]:
    """Each measure, its value, and what a clear verdict needs of it."""
    found, t = scene[verdict], scene.t
    if (evidence := found.evidence) is None:
        return []
    apart = evidence.separation
    rows = [
        [t("structure.numbers.gap"), f"{apart.gap:.2f}", f"> {apart.needed_gap:.2f}"],
        [t("structure.numbers.reference_gap"), f"{apart.reference_gaps.max():.2f}", ""],
        [t("structure.numbers.within", tight=max(apart.tight_within, 0)), f"{apart.within:.1%}", ""],
        [t("structure.numbers.crossed_gap"), f"{apart.crossed_gap:.2f}", f"≤ {max(apart.clear_gap, apart.gap):.2f}"],
        [t("structure.numbers.judged"), f"{evidence.judged_share:.1%}", f"≥ {JUDGED_SHARE:.1%}"],
        [
            t("structure.numbers.split_off", gap=apart.dividing_gap),
            f"{evidence.split_off_share:.1%}",
            f"≤ {SPLIT_OFF_SHARE:.1%}",
        ],
        [t("structure.numbers.stable"), f"{evidence.stable_share:.1%}", f"≥ {STABLE_SHARE:.1%}"],
    ]
    if found.failed_retest:
        rows.insert(-1, [t("structure.numbers.retest"), "✗", "✓"])
    for number, value in enumerate(found.stability[:20], 1):
        if value is not None:
            shown = min(value, STABLE - 0.01) if value < STABLE else value  # rounding must not carry it over the bar
            rows.append([t("structure.numbers.stability", name=scene.cluster(number), bar=STABLE), f"{shown:.2f}", ""])
    return rows
