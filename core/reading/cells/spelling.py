"""What one cell says: a number, a date, nothing, or words."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import isfinite
from typing import Literal

from ...base.reading_options import Mark

MARKS: tuple[Mark, Mark] = (".", ",")
YEARS = range(1800, 2101)
# Among words "None" or "x" can be an answer, so fewer marks mean "missing" there than among numbers.
MISSING_TEXT = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "NaT", "\\N", "?", "-", "–", "—")
_MISSING = re.compile(
    r"[-.…‥・*?:_/―ー─x×]*|n[./]?[ad]\.?|-?nan|nat|<na>|\\n|\(?(null|none|blank|missing|na|x)\)?|nil|unknown|k\.a\."
    r"|#(n/a|div/0!|value!|ref!|name\?|num!|null!)|欠測|欠損|不明|不詳|秘匿|無回答|未回答",
    re.IGNORECASE,
)
_TO_ASCII = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "−–—‐‑"), ord("-"))
    | dict.fromkeys(map(ord, "\u3000\xa0\u202f\u2009"), ord(" "))
    | dict.fromkeys(map(ord, "\u200b\u200e\u200f\ufeff"))
    | {ord("’"): ord("'")}
)
# Shift_JIS has the yen sign where ASCII has the backslash.
_CURRENCY = r"(?:(?:US|R|A|C|HK|NZ)?\$|[€£¥￥￡₹₩₽₺\\円元]|USD|EUR|GBP|JPY|CHF|kr|zł)"
_SAME_CURRENCY = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£", "￡": "£", "JPY": "¥"} | dict.fromkeys(
    "￥\\円元", "¥"
)
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+▲△])? *(?:{_CURRENCY} *(?P<inner>[-+(])? *)?(?P<digits>[\d.,](?:[\d.,' ]*[\d.,])?)"
    rf"(?P<exponent>[eE][-+]?\d+)?(?P<after>-)? *(?:{_CURRENCY}|%)?(?P<close>\))?",
    re.ASCII,
)
_DIGITS = {
    mark: re.compile(
        rf"(?:\d+|[1-9]\d{{0,2}}([{other}' ])(?:\d{{3}}\1)*\d{{3}}|[1-9]\d?(?:,\d\d)+,\d{{3}}(?!,))(?:{point})?"
        rf"|[{mark}]\d+"
    )
    for mark, other, point in ((".", ",", r"\.\d*"), (",", ".", r",\d+"))
}
_INFINITY = re.compile(r"[-+]?(inf(inity)?|∞)", re.IGNORECASE)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_CLOCK = r"\d{1,2}(:\d\d(:\d\d)?([.,]\d+)?|\.\d\d\.\d\d)( ?[ap]m)?( ?(z|utc|[-+]\d\d:?(\d\d)?))?"
_DATE = re.compile(
    r"((1[6-9]|2[01])\d\d([-/.]\d\d?[-/.]\d\d?|[-/]\d\d?|[- ]?[qmw]\d\d?)|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})"
    rf"|\d\d?/\d{{4}}|q[1-4][- ]\d{{4}}|(\d\d?[- ])?{_MONTH}[- ](\d\d?, )?\d{{2,4}}|\d\d?-{_MONTH}"
    r"|(\d{4}|(令和|平成|昭和|[rhs]) ?(\d\d?|元))年度?( ?\d\d?月)?( ?\d\d?日)?|\d\d?月\d\d?日)"
    rf"([ t]+{_CLOCK})?|{_CLOCK}",
    re.IGNORECASE,
)

Sort = Literal["empty", "missing", "number", "date", "words"]


@dataclass(frozen=True, slots=True)
class Spelling:
    """A number as it is written."""

    digits: str  # with any grouping and decimal marks
    exponent: str
    negative: bool
    marks: tuple[Mark, ...]  # the decimal marks under which the digits make sense

    @property
    def ambiguous(self) -> bool:
        return len(self.marks) == 2 and ("." in self.digits or "," in self.digits)

    def mark_given(self, usual: Mark) -> Mark:
        """The usual decimal mark, unless the digits allow only the other."""
        return usual if usual in self.marks else self.marks[0]

    def value(self, mark: Mark) -> float:
        bare = self.digits if self.digits == "inf" else re.sub(rf"[^\d{mark}]", "", self.digits).replace(",", ".")
        return float(("-" if self.negative else "") + bare + self.exponent)


def to_ascii(cell: str) -> str:
    """Full-width forms and typographic signs as ASCII. Not NFKC, which turns 10² into 102."""
    return (cell if cell.isascii() else cell.translate(_TO_ASCII)).strip()


@lru_cache(maxsize=1 << 14)
def spelling(cell: str) -> Spelling | None:
    """None for a cell that is not a number."""
    text = to_ascii(cell)
    if text.startswith('="'):  # how exports keep Excel from dropping leading zeros
        text = text[1:].strip('"')
    found = _NUMBER.fullmatch(text)
    if not found:
        return Spelling("inf", "", text[0] == "-", MARKS) if _INFINITY.fullmatch(text) else None
    signs = [sign for sign in found.group("open", "sign", "inner", "after") if sign]
    digits, exponent = found["digits"], found["exponent"] or ""
    marks = tuple(mark for mark in MARKS if _DIGITS[mark].fullmatch(digits))
    if exponent and len(marks) == 2:  # a mantissa is never grouped
        marks = tuple(mark for mark in MARKS if mark in digits) or marks
    if not marks or len(signs) > 1 or ("(" in signs) != bool(found["close"]):
        return None
    return Spelling(digits, exponent, signs not in ([], ["+"]), marks)


@lru_cache(maxsize=1 << 14)
def sort_of(cell: str) -> Sort:
    text = to_ascii(cell)
    if not text:
        return "empty"
    if len(text) > 400:
        return "words"
    if spelling(cell):
        return "number"
    if _MISSING.fullmatch(text.strip("$€£¥ ") or text):
        return "missing"
    return "date" if _DATE.fullmatch(text) else "words"


def currencies(shapes: Iterable[str]) -> tuple[str, ...]:
    """Those in which these amounts are given, each by its sign."""
    signs = {sign for shape in shapes if re.search(r"\d", shape) for sign in re.findall(_CURRENCY, shape)}
    return tuple(sorted({_SAME_CURRENCY.get(sign, sign) for sign in signs}))


def forget_cells() -> None:
    """The caches above hold cells, which must not outlive their table on a server."""
    spelling.cache_clear()
    sort_of.cache_clear()


def typed_number(text: str, mark: Mark) -> float | None:
    """As a cell of a column would be read; None for anything but a finite number.

    `mark` is the decimal mark for a text that allows both, such as "40,000".
    """
    found = spelling(text)
    if found is None:
        return None
    value = found.value(found.mark_given(mark))
    return value if isfinite(value) else None


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))
