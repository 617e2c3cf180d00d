"""Columns that tell where, when or from whom a row came, or what became of it, and measure nothing."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from ...base import Floats
from ...table import Column, Role
from ..cells.spelling import YEARS

# Each pattern is matched against the whole name, in lower case and with its words set apart.
_TOOL = re.compile(
    r"duration \(in seconds\)|(respon(se|dent)|collector) ?id|response type|recorded date|distribution channel"
    r"|user language|ip address|lastpage|last page|startlanguage|start language|submitdate|date submitted"
    r"|interviewtime|total time|group ?time.*|question time.*|q recaptcha score|q relevant ?id.*|.* (first|last) click"
    r"|.* page submit|.* click count|completion time|last modified time|total points|完了時刻|最終変更時刻|合計点数"
    r"|回答者? ?id|期間 ?\(秒\)|回答時間.*|記録された日付?"
)
_TOOL_TOO = re.compile(
    r"progress|finished|status|seed|custom data \d|external (data )?reference|進捗|進行状況|終了|完了"
)
_LATITUDE = re.compile(r"(\w+ )?(lat|latitude|northing)( ?\(.*\)| dd| deg| n)?|緯度.{0,4}|北緯")
_LONGITUDE = re.compile(r"(\w+ )?(lon|lng|long|longitude|easting)( ?\(.*\)| dd| deg| [ew])?|経度.{0,4}|東経")
_CODED = re.compile(
    r"([a-z]{1,2}\d+ )?(sex|gender|region|channel|race|ethnicity|education( level)?|educ|marital( status)?"
    r"|marriage|religion|occupation|employment( status)?|nationality|country|state|province|prefecture"
    r"|district|department|site|batch|(age )?group|class|label|category|treatment|condition|cohort|species|type"
    r"|trt|rep|replicate|block"
    r"|性別|地域|地区|都道府県|居住地|職業|職種|学歴|最終学歴|婚姻状況|未既婚|学年|学部|所属"
    r"|年代|年齢層|区分|群|クラス)( ?\(.*\))?"
)
_IDENTIFIER = re.compile(r"(.* )?id ?(#|no|number|num)|(case|record|customer|member|account|sample|order) ?#")
_PERSON = re.compile(r"subj(ect)?|participant|respondent|patient|panell?ist|assessor|judge|rater|被験者|回答者")
_OCCASION = re.compile(r"time|day|week|month|period|wave|visit|session|trial|occasion|時点|週")
_POSITION = re.compile(r"index|idx|no|obs|番号|連番")
_CALENDAR = {"year": YEARS, "quarter": range(1, 5), "month": range(1, 13), "day": range(1, 32)}
_CALENDAR |= {"年": YEARS, "月": _CALENDAR["month"], "日": _CALENDAR["day"]}
_DAY = re.compile(r"(.* )?(date|datetime|timestamp)( .*)?|.*(日付|日時|年月日)|(測定|採取|調査|回答)日|タイムスタンプ")
_HOUR = re.compile(r"time|time of day|時刻")
_OUTCOME = re.compile(
    r"((is|has|did|will|customer|loan|credit) )?(churn(ed)?|default(ed)?|attrition|exited|fraud|converted"
    r"|outcome|target)( (flag|label|status|yn|payment next month))?"
    r"|(解約|退会|離反|離職|延滞|不履行|成約)の?(有無|フラグ)?"
)
SERIAL_DAYS = (15_000, 60_000)  # as spreadsheets count them: 1941 to 2064
WIDE = 2_000  # more columns than this are genes or words, whatever they are called
MOST_CODES = 12
PREFECTURES = 47


def background(columns: Mapping[str, Floats], names: list[str]) -> Iterator[tuple[str, Role, str]]:
    """Which of `columns` are such, with a role and the reason. `names` are those of the whole table."""
    mapped = any(map(_LATITUDE.fullmatch, names)) and any(map(_LONGITUDE.fullmatch, names))
    dated = any(map(_DAY.fullmatch, names))
    calendar = len(_CALENDAR.keys() & names) > 1
    for name, numbers in columns.items():
        if is_from_tool(name, names):
            yield name, "ignored", "survey_tool"
        elif mapped and (_LATITUDE.fullmatch(name) or _LONGITUDE.fullmatch(name)):
            yield name, "ignored", "coordinate"
        elif _IDENTIFIER.fullmatch(name) or (_PERSON.fullmatch(name) and _are_whole(numbers)):
            yield name, "ignored", "identifier"
        elif _POSITION.fullmatch(name) and _follow_a_schedule(numbers):
            yield name, "ignored", "counter"
        elif (
            (_DAY.fullmatch(name) and (_within(numbers, *SERIAL_DAYS) or _within(numbers, YEARS.start, YEARS.stop)))
            or (dated and _HOUR.fullmatch(name) and _within(numbers, 0, 1))
            or (calendar and name in _CALENDAR and np.isin(numbers[~np.isnan(numbers)], _CALENDAR[name]).all())
            or (_OCCASION.fullmatch(name) and _follow_a_schedule(numbers))
        ):
            yield name, "ignored", "date"
        elif _CODED.fullmatch(name) and _are_codes(
            numbers, PREFECTURES if re.search("pref|都道", name) else MOST_CODES
        ):
            yield name, "group", "coded_group"


def is_outcome(name: str, column: Column) -> bool:
    """Segments that were formed with churn would differ in churn by construction."""
    return bool(_OUTCOME.fullmatch(name)) and len(column.levels[0]) == 2


def is_from_tool(name: str, names: list[str]) -> bool:
    """A survey tool adds several columns, so one such name alone proves nothing."""
    return (
        bool(_TOOL.fullmatch(name) or _TOOL_TOO.fullmatch(name))
        and sum(bool(_TOOL.fullmatch(one)) for one in names) > 1
    )


def _within(numbers: Floats, low: float, high: float) -> bool:
    return bool(low <= np.fmin.reduce(numbers) and np.fmax.reduce(numbers) <= high)


def _are_whole(numbers: Floats) -> bool:
    return np.array_equal(numbers, numbers.round(), equal_nan=True)


def _follow_a_schedule(numbers: Floats) -> bool:
    """Values that recur and only rise, but for starting afresh, as the occasions of a panel do."""
    falls = np.flatnonzero(numbers[1:] < numbers[:-1]) + 1
    afresh = np.count_nonzero(numbers[falls] == np.fmin.reduce(numbers)) >= 0.9 * len(falls)
    return bool(afresh and 2 < len(np.unique(numbers)) <= len(numbers) / (2 if len(falls) else 5))


def _are_codes(numbers: Floats, most: int) -> bool:
    """Small whole numbers that repeat, and perhaps a 99 for no answer."""
    values = np.setdiff1d(numbers[~np.isnan(numbers)], (98, 99, -9, -99, 999))
    return bool(np.isin(values, range(most + 1)).all()) and 1 < len(values) <= len(numbers) / 2
