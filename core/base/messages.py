"""The message catalogue. The core passes messages around as values; the page or the command line words them."""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import ceil, inf, log10
from numbers import Integral, Real
from pathlib import Path
from string import Formatter
from typing import Any

LOCALES = Path(__file__).parents[2] / "locales"
LANGUAGES = ("en", "ja")
LISTED_AT_MOST = {"": 6, "few": 3, "all": None}  # by format: {names}, {names:few}, {names:all}
SHARE_DECIMALS = {"share": 1, ".2%": 2, ".1%": 1, ".0%": 0}


@dataclass(frozen=True)
class Message:
    key: str
    values: Mapping[str, Any] = field(default_factory=dict)

    def text(
        self,
        language: str = "en",
        glossary: Mapping[str, str] | None = None,
        cluster_word: Callable[[], str] = lambda: "cluster",
    ) -> str:
        """`glossary` translates values that come from the data, such as a sample's column names.

        `cluster_word` decides `{term[cluster]}`. It is asked only then, as it may have to wait for the clustering.
        """
        return _Wording(language, glossary or {}, cluster_word).vformat(catalogue(language)[self.key], (), self.values)

    def __str__(self) -> str:
        return self.text()


def say(key: str, /, **values: Any) -> Message:
    return Message(key, values)


@cache
def catalogue(language: str) -> dict[str, str]:
    """Every template of a language by its dotted key, which starts with the name of its file."""
    return dict(
        entry
        for path in sorted((LOCALES / language).glob("*.toml"))
        for entry in _flatten(path.stem, tomllib.loads(path.read_text(encoding="utf-8")))
    )


def _flatten(prefix: str, table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(f"{prefix}.{name}", value)
        else:
            yield f"{prefix}.{name}", value


def number_text(value: float, digits: int = 3) -> str:
    """So many significant digits, but never fewer than the whole part: 0.0123, 45.7, 4,202."""
    if 100 <= abs(value) < 1e15:
        return f"{value:,.{max(0, digits - len(str(int(abs(value)))))}f}"
    return f"{value + 0.0:.{digits}g}"


def digits_to_tell_apart(value: float, difference: float) -> int:
    """Significant digits that show about two of the `difference` between `value` and another."""
    ratio = abs(value / difference) if difference else 0
    return min(15, ceil(log10(ratio)) + 2) if 10 < ratio < inf else 3


def zero_if_centred(mean: float, deviation: float) -> float:
    """The mean of a centred column is 0, not 2.22e-16 or what the rounding of its cells leaves."""
    return 0.0 if abs(mean) < deviation / 1_000 else mean


def share_text(share: float, decimals: int = 1) -> str:
    """With more decimals, up to two, where those asked for would pass for all or nothing; beyond that, as a bound."""
    for places in range(decimals, max(decimals, 2) + 1):
        if not 1e-9 < min(share, 1 - share) <= 0.005 / 10**places:
            return f"{share:.{places}%}"
    return f">{1 - 0.01 / 10**places:.{places}%}" if share > 0.5 else f"<{0.01 / 10**places:.{places}%}"


class _Wording(Formatter):
    """`str.format`, plus plurals (`{n:row|rows}`), `{x:share}`, grouped digits, nested messages and shortened lists."""

    def __init__(self, language: str, glossary: Mapping[str, str], cluster_word: Callable[[], str]) -> None:
        self.language, self.glossary, self.cluster_word = language, glossary, cluster_word

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if field_name.startswith("term["):
            return say(f"clusters.{self.cluster_word()}.term.{field_name[5:-1]}"), field_name
        return super().get_field(field_name, args, kwargs)

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            singular, plural = format_spec.split("|")
            return singular if (len(value) if isinstance(value, list | tuple) else value) == 1 else plural
        if isinstance(value, Message):
            return value.text(self.language, self.glossary, self.cluster_word)
        if isinstance(value, str):
            return format(self.glossary.get(value, value), format_spec)
        if isinstance(value, list | tuple):
            return self._list(value, format_spec)
        if isinstance(value, Real) and format_spec in SHARE_DECIMALS:
            return share_text(float(value), SHARE_DECIMALS[format_spec])
        if isinstance(value, Real) and not format_spec:
            return f"{value:,}" if isinstance(value, Integral) else number_text(float(value))
        return format(value, format_spec)

    def _list(self, items: list[Any] | tuple[Any, ...], format_spec: str) -> str:
        shown = items[: LISTED_AT_MOST[format_spec]]
        shown = items if len(items) == len(shown) + 1 else shown  # "and 1 more" is as long as the name that it hides
        separator, words = catalogue(self.language)["common.list_separator"], [self.format_field(i, "") for i in shown]
        # "Grassie, Andrew" would read as two names, and a questionnaire's questions would run into each other.
        if any(
            isinstance(item, str) and (separator in item or "…" in item or item.endswith(("?", "？", "。")))
            for item in shown
        ):
            words = [say("common.list_item", item=word).text(self.language) for word in words]
        text = separator.join(words)
        if len(shown) == len(items):
            return text
        return say("common.and_more", shown=text, more=len(items) - len(shown)).text(self.language)
