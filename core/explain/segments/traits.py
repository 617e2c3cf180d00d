"""What sets each cluster apart in one variable.

Every kind is scored by Cliff's delta against the other rows: how much likelier a member is to lie above another row
than below it. For a level that is the difference of two shares, so all kinds rank together, and no outlier can make
a trait.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...base import Floats, Ints, Message, say
from ...base.messages import digits_to_tell_apart, number_text
from .variables import WELL_KNOWN, Variable, group_means, level_counts

LEAST_DELTA = 0.3
FAR_MEAN, MOST_BY_MEAN = 0.4, 0.6  # in pairs of standard deviations
LEAST_SHIFT = 0.25  # of a mean from the other rows', in mean distances from the median
TIE_BREAK = 1e-6
LISTED_ANSWERS = 2
YES_NO = (say("segments.no"), say("segments.yes"))
HOW_OFTEN = (("all", 0.95), ("mostly", 0.6), ("more", 0))


@dataclass(frozen=True)
class Trait:
    words: Message
    figures: Message | None = None
    strength: float = 0.0
    rows: bytes = b""  # those of the sample that have its level: two columns may say the same of them
    low: bool = False


def traits_in(of: Variable, labels: Ints, sizes: Ints, sample: Ints) -> Iterator[tuple[int, Trait]]:
    """Each group that has a trait, with it. Group 0 is the noise. Only ranks are taken from the `sample`."""
    known = np.bincount(labels[~np.isnan(of.values)], minlength=len(sizes))
    groups = np.flatnonzero((2 * known > sizes) & (known < known.sum())).tolist()
    if of.levels:
        found = _level_traits(of, level_counts(of, labels, len(sizes)), groups, sample)
    else:
        found = _amount_traits(of, labels, known, groups, sample)
    for group, trait in found:
        figures = say("segments.trait.of_known", figures=trait.figures, known=int(known[group]))
        yield group, replace(trait, figures=figures) if known[group] < WELL_KNOWN * sizes[group] else trait


def _deltas(values: Floats, labels: Ints, sizes: Ints) -> Floats:
    """From each group's mean rank, in a sample whose rows are weighted up to the groups' `sizes`."""
    labels = labels[~np.isnan(values)]
    _, places = np.unique(values[~np.isnan(values)], return_inverse=True)
    sampled = np.bincount(labels, minlength=len(sizes))
    with np.errstate(all="ignore"):
        masses = np.bincount(places, (sizes / sampled)[labels]) / sizes.sum()
        ranks = np.bincount(labels, (masses.cumsum() - masses / 2)[places], len(sizes)) / sampled
        return (2 * ranks - 1) / (1 - sizes / sizes.sum())


def _half_deviations(values: Floats, labels: Ints, sizes: Ints) -> Floats:
    """Of each group's mean from the overall one, without the extremes. For bell shapes that is at most its delta."""
    labels, values = labels[~np.isnan(values)], values[~np.isnan(values)]
    if not len(values):
        return np.zeros(len(sizes))
    with np.errstate(all="ignore"):
        values = values.clip(*np.quantile(values, [0.02, 0.98], method="nearest"))
        sampled = np.bincount(labels, minlength=len(sizes))
        weights = (sizes / sampled)[labels]
        offsets = values - np.average(values, weights=weights)
        deviation = np.sqrt(np.average(offsets**2, weights=weights))
        return (np.bincount(labels, offsets, len(sizes)) / sampled / deviation / 2).clip(-MOST_BY_MEAN, MOST_BY_MEAN)


def _amount_traits(
    of: Variable, labels: Ints, known: Ints, groups: list[int], sample: Ints
) -> Iterator[tuple[int, Trait]]:
    values, (means, overall) = of.values[sample], group_means(of, labels, len(known))
    deltas = _deltas(values, labels[sample], known)
    # The card shows means, so they must bear the ranks out. Just under a common value is a low rank, but hardly low.
    # A group of nearly all rows is nearly the overall mean, whatever the few others are, so it needs what a half needs.
    others = np.maximum(1 - known / known.sum(), 0.5)
    shift = LEAST_SHIFT * np.nanmean(np.abs(of.values - np.nanmedian(values)))
    least = shift * others
    # Where a third of the members lie far out, their ranks show little of it.
    scores = _half_deviations(values, labels[sample], known) * np.sign(deltas)
    strengths = np.where(
        (np.abs(deltas) >= LEAST_DELTA / 2) & (scores >= FAR_MEAN), np.fmax(np.abs(deltas), scores), np.abs(deltas)
    )
    apart = [g for g in groups if strengths[g] >= LEAST_DELTA and np.sign(deltas[g]) * (means[g] - overall) > least[g]]
    if not apart:
        return
    digits = digits_to_tell_apart(overall, np.abs(means[apart] - overall).min())

    def trait(group: int, how: str, strength: float) -> tuple[int, Trait]:
        mean, of_all = (of.amount(number_text(one, digits)) for one in (means[group], overall))
        figures = say("segments.trait.of_row" if of.of_row else "segments.trait.mean", mean=mean, overall=of_all)
        own = of.values[labels == group] if how == "high" else means[:0]
        if 2 * np.count_nonzero(own == 0) > known[group] and not (own < 0).any():
            how, figures = "in_some", say("segments.trait.some", figures=figures, share=np.sum(own > 0) / known[group])
        return group, Trait(say(f"segments.trait.{how}", name=of.title), figures, strength, low=how == "low")

    # A small group is beyond all the others in many columns, so how far beyond decides among them.
    with np.errstate(all="ignore"):
        strengths = strengths + TIE_BREAK * np.nan_to_num(np.tanh(np.abs(means - overall) / np.nanstd(values) / 2))
    yield from (trait(group, "high" if deltas[group] > 0 else "low", strengths[group]) for group in apart)
    above, below = means[apart].min() + shift, means[apart].max() - shift
    if between := [g for g in groups if g not in apart and above < means[g] < below]:
        # The same score, of the distance from the median. It is weakened, to rank below every other trait.
        central = -_deltas(np.abs(values - np.nanmedian(values)), labels[sample], known)
        yield from (trait(g, "middle", central[g] * LEAST_DELTA / 2) for g in between if central[g] >= LEAST_DELTA)


def _level_traits(of: Variable, counts: Ints, groups: list[int], sample: Ints) -> Iterator[tuple[int, Trait]]:
    used = counts.sum(axis=0) > 0
    names, counts = [name for name, kept in zip(of.levels.values(), used, strict=True) if kept], counts[:, used]
    values = np.array(list(of.levels))[used]
    totals, width = counts.sum(axis=0), len(names)
    if of.ordered:  # the answers up to each one, and from each one
        spans = [*(slice(0, end) for end in range(1, width)), *(slice(start, width) for start in range(1, width))]
    else:
        spans = [slice(level, level + 1) for level in range(width)]
    if width < 2:
        return
    within = np.array([counts[:, span].sum(axis=1) for span in spans]).T
    overall = within.sum(axis=0)
    for group in groups:
        size = counts[group].sum()
        shares = within[group] / size
        deltas = shares - (overall - within[group]) / (totals.sum() - size)
        # What the members are says more than what they are not.
        best = int(deltas.argmax() if deltas.max() >= LEAST_DELTA else deltas.argmin())
        if abs(deltas[best]) >= LEAST_DELTA:
            how = "less" if deltas[best] < 0 else next(word for word, over in HOW_OFTEN if shares[best] > over)
            level = YES_NO[best] if of.yes_no else answers_text(names[spans[best]], of.ordered)
            words = say(f"segments.trait.{how}", name=of.title, level=level)
            figures = say("segments.trait.share", share=shares[best], overall=overall[best] / totals.sum())
            rows = np.isin(of.values[sample], values[spans[best]]) ^ (deltas[best] < 0)
            yield group, Trait(words, figures, abs(deltas[best]) + TIE_BREAK, np.packbits(rows).tobytes())


def strongest(traits: list[Trait], count: int) -> list[Trait]:
    """Of those that are true of the same rows, only the first."""
    distinct: dict[object, Trait] = {}
    for place, trait in enumerate(traits):
        distinct.setdefault(trait.rows or place, trait)
    return sorted(distinct.values(), key=lambda trait: -trait.strength)[:count]


def answers_text(names: list[str], ordered: bool) -> Message:
    if ordered and len(names) > LISTED_ANSWERS:
        return say("segments.span", first=names[0], last=names[-1])
    *others, last = (say("segments.level", text=name) for name in names)
    return say("segments.either", others=others, last=last) if others else last
