"""The texts that rows carry, and the words that set each cluster's apart."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from math import log, sqrt

import numpy as np

from ...base import Ints, sample_rows
from ...base.messages import LANGUAGES, catalogue
from ...embeddings import are_embeddings, longest_series
from ...prepare.prepared import Prepared
from ...table import Column, Table

SHOWN_WORDS = 6
OF_EACH_TEXT, OF_ALL_TEXTS = 600, 1_000_000  # characters that are read: whichever allows more
PROSE_WORDS = 3  # in the average text, apart from the stop words: names and codes have fewer
LEAST_Z, LEAST_RATIO = 3.0, 2.0
LEAST_SHARE = 0.03  # of a group's texts. Among thousands of rarer words, some fall in one group by chance
COMMON_SHARE = 0.15  # below it, a word must be in more than a handful
LONG_SERIES = 16
_KANJI = "[一-鿿々]"
# Japanese has no spaces, but it writes most content words in kanji or katakana, and its grammar in hiragana.
_WORD = re.compile(
    rf"[ァ-ヶ][ァ-ヶー]+|{_KANJI}{{2,}}"
    rf"|{_KANJI}(?:(?=[がをにはのもでとへや]|から|まで|[^ぁ-ん]|$)|[ぁ-ん]{{0,2}}?[いうくすつむる](?![だたて]))"
    r"|[^\W\d_ぁ-ヿ一-鿿々]{2,}(?:['’][a-z]+)?"
)
# What a run of hiragana owes to the word before it: a particle, or else after a kanji that word's ending.
_HIRAGANA = re.compile(
    rf"(?:(?<={_KANJI}|[ァ-ヶーa-z])(?:[にでとへ]?[はも]|[がをにのでとへや])|(?<={_KANJI})(?:[ぁ-ん]*?[てで]|[ぁ-ん]*))?"
    r"([ぁ-ん]*)"
)
_GRAMMAR = re.compile(
    r"を|(?:です|でし[たて]|でしょう|だった|[まり]せん|ます|ました|ください)(?:けど|ので|から|でした|[がしねよか])?"
    r"|ありがとう|ござい|でき|けれど|けど|ので|のに|という|とても|ちょっと|すごく|かなり|(?<=...)[がはもと](?=...)"
)
_PARTICLE = re.compile(
    r"(?<=...)(?:し[たて]\w*|(?<=[りた])し|(?<=[てで])い|する|から|まで|[にでと]?[はも]|[がにのでとなだねよ])$"
)
_AUXILIARY = re.compile(
    r"[ぁぃぅぇぉっゃゅょん]|[あな]り|[あいな]っ|[いしみ][たて]|され|くれ|もら|しま|なか?[いっく]|[こそあど](?:[のれこう]|んな)|よう"
)
_ADJECTIVE_ENDING = re.compile(r"(?<=..)(?:かった|くて|(?<=し)く)$")
_MARKUP = re.compile(r"https?://\S+|\S+@\S+|</?\w+ ?/?>")


@cache
def _stop_words() -> frozenset[str]:
    """Of every language, since a text's need not be the page's."""
    return frozenset(word for language in LANGUAGES for word in catalogue(language)["segments.stop_words"].split())


def words_in(text: str, characters: int = OF_EACH_TEXT) -> list[str]:
    """Each once."""
    plain = _MARKUP.sub(" ", unicodedata.normalize("NFKC", text[:characters]).lower())
    found = [re.split("['’]", word)[0] for word in _WORD.findall(plain)]
    found += [] if plain.isascii() else _hiragana_words(plain)
    return [word for word in dict.fromkeys(found) if word not in _stop_words()]


def _hiragana_words(text: str) -> list[str]:
    """What is left between the grammar. Anything under three letters is likelier more of it than a word."""
    pieces = (piece for run in _HIRAGANA.findall(text) if run for piece in _GRAMMAR.split(run))
    words = (_ADJECTIVE_ENDING.sub("い", _PARTICLE.sub("", piece)) for piece in pieces if piece not in _stop_words())
    return [word for word in words if len(word) >= 3 and not _AUXILIARY.match(word)]


def wordiest(table: Table, data: Prepared) -> tuple[Column | None, bool]:
    """The column of text with the most words, and whether it is prose."""
    rows, found = data.rows[sample_rows(len(data.rows), 200, seed=0)], []
    for column in table.columns:
        if column.kind == "text" and (texts := column.texts(rows[~column.absent()[rows]])):
            count = sum(len(words_in(text)) for text in texts)
            found.append((count, count >= PROSE_WORDS * len(texts), column))
    count, prose, best = max(found, key=lambda one: one[0], default=(0, False, None))
    return best if count else None, prose


def is_embedding(data: Prepared, table: Table, prose: bool) -> bool:
    """Whether the features are mostly a text's coordinates. Beside prose, any long series of signed fractions is."""
    series = longest_series([table.by_name[name] for name in dict.fromkeys(data.transform.sources)])
    if not series or (numbers := series[-1].numbers) is None:
        return False
    signed_fractions = ((numbers < 0) & (numbers != np.round(numbers))).any()
    return are_embeddings(series) or bool(prose and len(series) >= LONG_SERIES and signed_fractions)


def distinctive_words(texts: list[str], labels: Ints, sizes: Ints) -> list[list[str]]:
    """By group: words that many of its texts have, and far fewer of the others'.

    The texts are a sample of each group, so they are weighted up to the `sizes`.
    """
    counts = [Counter[str]() for _ in sizes]
    characters = max(OF_EACH_TEXT, OF_ALL_TEXTS // max(len(texts), 1))
    for text, label in zip(texts, labels.tolist(), strict=True):
        counts[label].update(words_in(text, characters))
    sampled = np.bincount(labels, minlength=len(sizes)).tolist()
    totals = defaultdict[str, float](float)
    for counted, size, read in zip(counts, sizes.tolist(), sampled, strict=True):
        for word, count in counted.items():
            totals[word] += count * size / read

    def of_group(counted: Counter[str], size: int, read: int) -> list[str]:
        scores, others = {}, int(sizes.sum()) - size
        for word, count in counted.items() if others else ():
            inside = count / read
            outside = max(totals[word] - inside * size, 0.5) / others
            pooled = (inside * size + outside * others) / (size + others)
            error = sqrt(max(pooled * (1 - pooled), 0) * (1 / read + 1 / min(others, len(texts) - read)))
            if (
                count > (2 if inside >= COMMON_SHARE else 5)
                and inside >= max(LEAST_SHARE, LEAST_RATIO * outside)
                and inside - outside >= LEAST_Z * error
            ):
                scores[word] = inside * log(inside / outside)
        by_stem: dict[str, str] = {}  # "dog" and "dogs" say one thing
        for word in sorted(scores, key=lambda word: -scores[word]):
            by_stem.setdefault(re.sub(rf"(s|(?<={_KANJI})[ぁ-ん]+)$", "", word), word)
        return list(by_stem.values())[:SHOWN_WORDS]

    return list(map(of_group, counts, sizes.tolist(), sampled))
