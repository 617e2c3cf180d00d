"""Columns of ordered answers, and the number that each answer gets."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base import Ints, arrow
from ...base.reading_options import Reading
from ...table import Column
from ..cells.answers import EVERYDAY_SCALES, LONGEST_ANSWER, SCALES, TWO_POLED, Answer, answer, says_none
from ..cells.conventions import is_measurement
from ..cells.raw import Cells, cell_text
from ..cells.spelling import sort_of
from .kinds import Draft, Typed

MOST_ANSWERS = 30  # with their misspellings, and the ways of not answering
BATTERY = 3  # so many columns with the same answers are the items of one question
STRAYS = 0.03  # of the cells may say something else
ENOUGH_ANSWERS = 60  # to have shown every inner step of their scale
HIGHEST_STEP = 11

# Among numbers or on a scale these mark a gap. Among categories they are North Dakota, a party, a sex or a sample.
_ALSO_A_NAME = re.compile(r"ND|Nd|Na|NAT|Nat|Nan|[Xx]|[Nn]il|NIL|[Bb]lank|BLANK")
_FIRST_BAND = re.compile(
    r"^(under|below|less than|up to|[<＜≤~〜～])|^[\d,]+\D{0,3}(未満|以下| or (less|under))$", re.IGNORECASE
)
_LAST_BAND = re.compile(r"^(over|above|more than|[>＞≥])|(以上|\+| or (more|over|older))$", re.IGNORECASE)

Coding = Mapping[str, float | None]
Ranks = frozenset[int]


@dataclass(frozen=True, eq=False)
class Item:
    """A column with few distinct cells."""

    draft: Draft
    texts: list[str]
    places: Ints  # of each cell among `texts`
    answers: dict[str, Answer]  # without the empty cell
    counts: dict[str, int]  # of those that do answer


class Coded(Draft):
    def __init__(self, item: Item, coding: Coding) -> None:
        super().__init__(item.draft.name, replace(item.draft.cells, kind="category"), item.draft.missing_codes)
        self.item = item
        absent = {text: None for text, one in item.answers.items() if one.absent and text not in coding}
        # Another export of the same survey may have the numbers in place of the words.
        bare = {text: step for step in coding.values() if (text := cell_text(step)) in item.answers}
        coding = {**bare, **coding, **absent} | {text: None for text in item.texts if text in self.missing_codes}
        self.numbering = dict(sorted(coding.items(), key=lambda pair: (pair[1] is None, pair[1] or 0)))

    def finish(self, *_: object) -> Typed:
        texts, places = self.item.texts, self.item.places
        numbers = np.array([self.numbering.get(text) for text in texts], np.float64)[places]
        stray = np.array([text in self.item.answers and text not in self.numbering for text in texts])
        column = Column(self.name, "number", numbers, self.cells.written(), stored=pa.string(), coding=self.numbering)
        return Typed(column, np.flatnonzero(stray[places]))


def with_codings(drafts: Sequence[Draft], reading: Reading) -> list[Draft]:
    read = cache(answer)
    open_to_it = (one for one in drafts if one.name in reading.codings or _may_be_ordered(one, reading))
    items = [item for draft in open_to_it if (item := _item(draft, read, draft.name in reading.codings))]
    items = _with_middles(items)
    codings = dict(_numbered(items))
    codings |= _worded([item for item in items if item not in codings])
    coded: dict[Draft, Draft] = {}
    for item in items:
        declared = {text: float(at) for at, text in enumerate(item.draft.cells.order, 1)}
        if coding := _completed(reading.codings.get(item.draft.name, {}), declared or codings.get(item, {})):
            coded[item.draft] = Coded(item, coding)
        else:
            item.draft.looks_ordered = len(item.counts) > 2 and 0.6 < max(_shares(item).values()) < 1 - STRAYS
    return [coded.get(draft, draft) for draft in drafts]


def _completed(given: Coding, found: Coding) -> Coding:
    """A coding made on another file lacks the answers that nobody gave there. This file's adds them, if it agrees."""
    agrees = all(found.get(text, number) == number for text, number in given.items() if number is not None)
    return {**found, **given} if agrees and (not given or given.keys() & found.keys()) else given


def _may_be_ordered(draft: Draft, reading: Reading) -> bool:
    bracketed = draft.shapes and any(shape.lstrip().startswith(("(", "（")) for shape in draft.shapes.shapes)
    worded = draft.has_words or bracketed or (draft.cells.kind == "category" and draft.cells.texts is not None)
    return bool(worded) and draft.name not in reading.as_written and not draft.cells.labels


def _item(draft: Draft, read: Callable[[str], Answer], by_hand: bool) -> Item | None:
    cells = draft.cells.written()
    if not by_hand and len(pc.unique(cells[:500])) > MOST_ANSWERS:
        return None
    texts, places = arrow.distinct(cells)
    if not by_hand and (len(texts) > MOST_ANSWERS or min(map(len, texts[-2:])) > LONGEST_ANSWER):
        return None
    return _counted(draft, texts, places, {text: read(text) for text in texts if text})


def _counted(draft: Draft, texts: list[str], places: Ints, answers: dict[str, Answer]) -> Item:
    sizes = dict(zip(texts, np.bincount(places).tolist(), strict=True))
    counts = {text: sizes[text] for text, one in answers.items() if not one.absent and text not in draft.missing_codes}
    return Item(draft, texts, places, answers, counts)


def _with_middles(items: list[Item]) -> list[Item]:
    """Takes "3. Not sure" as an answer. The items that have it are judged together, as one may lack an end."""
    beside: dict[str, set[int]] = defaultdict(set)
    for item in items:
        steps = {number for text in item.counts if (number := item.answers[text].number) is not None}
        for text in item.answers.keys() - item.counts.keys():
            beside[text] |= steps

    def judged(item: Item) -> Item:
        middles = {
            text: replace(one, absent=False)
            for text, one in item.answers.items()
            if one.absent and one.number is not None and one.is_middle(one.number, beside[text])
        }
        return _counted(item.draft, item.texts, item.places, item.answers | middles) if middles else item

    return [judged(item) for item in items]


def _nearly_all(item: Item, texts: Iterable[str]) -> bool:
    total, count = sum(item.counts.values()), sum(item.counts[text] for text in texts)
    return count > 0 and total - count <= max(STRAYS * total, total >= 10)


def _shares(item: Item) -> dict[str, float]:
    """How much of the item's answers each scale has."""
    shares, total = defaultdict(float, dict.fromkeys(SCALES, 0.0)), sum(item.counts.values())
    for text, count in item.counts.items():
        for scale in item.answers[text].ranks:
            shares[scale] += count / total
    return shares


def _numbered(items: list[Item]) -> Iterator[tuple[Item, Coding]]:
    """Answers that carry their own numbers."""
    numbered = {
        item: {text: one for text in item.counts if (one := item.answers[text]).number is not None} for item in items
    }
    found = {item: answers for item, answers in numbered.items() if _nearly_all(item, answers)}
    shared = Counter(pair for answers in found.values() for pair in {(a.number, a.words) for a in answers.values()})
    for item, answers in found.items():
        in_battery = sum(shared[one.number, one.words] >= BATTERY for one in answers.values()) > len(answers) / 2
        declined = any(one.absent and sort_of(one.words) == "words" for one in item.answers.values())
        if _shows_an_order(answers, in_battery, declined):
            yield item, {text: float(one.number or 0) for text, one in answers.items()}


def _shows_an_order(answers: dict[str, Answer], in_battery: bool, declined: bool) -> bool:
    """Numbers alone do not: "1. North" and "2. South" have them too."""
    numbers = {one.number or 0 for one in answers.values()}
    words = {one.number or 0: one.words for one in answers.values() if one.words}
    if max(numbers) > HIGHEST_STEP:
        return False
    if declined and not words:  # bare digits beside "Don't know"
        return True
    if all(re.fullmatch(r"[(（]\d+[)）]|[①-⑪]", text) for text in answers):
        return True
    in_battery &= len(numbers) > 2
    if len(set(words.values())) < max(len(words), 1):  # as in "2 kg" and "3 kg"; but also LimeSurvey's A1 and AO01
        return in_battery and set(words.values()) in ({"a"}, {"ao"})
    if any(is_measurement(text) for text, one in answers.items() if one.words):
        return False
    ends = {min(numbers), (min(numbers) + max(numbers)) / 2, max(numbers)}
    anchored = words.keys() <= ends and words.keys() < numbers
    return anchored or in_battery or sum(bool(one.ranks) for one in answers.values()) > len(answers) / 2


def _worded(items: list[Item]) -> dict[Item, Coding]:
    """The items of a scale are numbered together, since each may lack an answer that nobody gave."""
    by_scale: dict[str, dict[Item, dict[str, int]]] = defaultdict(dict)
    popular = Counter(scale for item in items for scale, share in _shares(item).items() if share > 0.9)
    for item in items:
        shares = _shares(item)
        scale = max(shares, key=lambda scale: (shares[scale], popular[scale]))
        ranks = {text: one.ranks[scale] for text in item.counts if scale in (one := item.answers[text]).ranks}
        if _nearly_all(item, ranks):
            by_scale[scale][item] = ranks
    surveyed = sum(map(len, by_scale.values())) >= BATTERY and not by_scale.keys() <= EVERYDAY_SCALES
    codings: dict[Item, Coding] = {}
    for scale, ranked in by_scale.items():
        answered: dict[Ranks, list[int]] = defaultdict(list)
        for item, ranks in ranked.items():
            answered[frozenset(ranks.values())].append(sum(item.counts.values()))
        if len(frozenset().union(*answered)) < 3 or (
            scale in EVERYDAY_SCALES and len(ranked) < BATTERY and not surveyed
        ):
            continue
        settled = [
            own
            for own, counts in answered.items()
            if sum(counts) >= ENOUGH_ANSWERS and (len(counts) > 1 or _is_even(own))
        ]
        for item, ranks in ranked.items():
            steps = _steps(frozenset(ranks.values()), list(answered), settled)
            negated = any(text.lower().startswith("not ") for text in ranks) or (min(steps) > 0)
            order = sorted(_mirrored(steps) if scale in TWO_POLED and not negated else steps)
            codings[item] = {text: order.index(rank) + 1.0 for text, rank in ranks.items()}
    return codings


def _is_even(ranks: Ranks) -> bool:
    return sum(np.sign(list(ranks))) == 0


def _steps(own: Ranks, seen: list[Ranks], settled: list[Ranks]) -> Ranks:
    """The steps of an item's scale. Five-point items stay so beside seven-point ones, given answers enough to tell."""
    union = frozenset().union(*seen)
    own = min((one for one in settled if one >= own), key=len, default=union)
    lengthened = (one for one in (*seen, union) if {rank for rank in one if min(own) <= rank <= max(own)} == own)
    return max(lengthened, key=len)


def _mirrored(ranks: Ranks) -> Ranks:
    """With as many steps on one side of the middle as on the other."""
    for rank in sorted(ranks, key=abs, reverse=True):
        if rank * sum(np.sign(list(ranks))) > 0:
            ranks |= {-rank}
    return ranks


def likely_order(texts: Sequence[str]) -> list[str]:
    """A start for ordering by hand: by the scale that has most of them, or as bands such as "Under 15" and "15-30".

    An answer that has no place among those is left out.
    """
    ranks = {text: answer(text).ranks for text in texts}
    scale = max(chain(SCALES, *ranks.values()), key=lambda scale: sum(scale in one for one in ranks.values()))
    on_scale = {text: one[scale] for text, one in ranks.items() if scale in one}
    bands = {text: band for text in texts if (band := _band(text))}
    for places in (on_scale, bands):
        if len(places) > len(texts) / 2:
            return sorted(places, key=places.__getitem__)
    return list(texts)


def _band(text: str) -> tuple[int, float] | None:
    number = re.search(r"\d+(\.\d+)?", text.replace(",", ""))
    end = 1 if _LAST_BAND.search(text) else -1 if _FIRST_BAND.search(text) else -2 if says_none(text) else 0
    return (end, float(number[0]) if number else 0) if end or number else None


def labelled(names: Sequence[str], columns: Sequence[Cells], reading: Reading) -> list[Draft]:
    """Drafts in which a statistics package's value labels and missing values have been applied."""
    shared = Counter(tuple(cells.labels.items()) for cells in columns if cells.labels)
    read = cache(answer)
    drafts: list[Draft] = []
    for name, cells in zip(names, columns, strict=True):
        codes = reading.codes_for(name)
        if cells.numbers is None or not (cells.labels or cells.missing_ranges):
            drafts.append(Draft(name, cells, codes))
            continue
        labels, values = cells.labels or {}, np.unique(cells.numbers[~np.isnan(cells.numbers)])
        declared = {one for low, high in cells.missing_ranges for one in values[(values >= low) & (values <= high)]}
        absent = declared | {value for value, label in labels.items() if read(label).absent}
        steps = labels.keys() - absent
        absent -= {value for value in absent - declared if read(labels[value]).is_middle(value, steps)}
        answers = {value: label for value, label in labels.items() if value not in absent}
        on_scale = sum(bool(read(label).ranks) for label in answers.values()) > len(answers) / 2
        ordered = len(answers) > 2 and (on_scale or shared[tuple(labels.items())] >= BATTERY)
        complete = bool(answers) and np.isin(values, [*answers, *absent]).all()
        if complete and (not ordered or name in reading.as_written or name in reading.codings):
            texts = arrow.strings([labels.get(value, cell_text(value)) for value in values.tolist()])
            known = ~np.isnan(cells.numbers)
            texts = arrow.take(texts, np.where(known, np.searchsorted(values, cells.numbers), 0), known)
            names_too = {value for value, label in labels.items() if not ordered and _ALSO_A_NAME.fullmatch(label)}
            words = [labels.get(value, cell_text(value)) for value in absent - (names_too - declared)]
            drafts.append(Draft(name, Cells(texts=texts, kind="category"), [*codes, *words]))
        else:
            drafts.append(Draft(name, cells, [*codes, *(cell_text(float(value)) for value in absent)]))
            if complete:
                drafts[-1].coding = {labels[value]: None if value in absent else value for value in sorted(labels)}
    return drafts
