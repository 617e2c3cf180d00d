"""Columns that tell where, when or from whom a row came, or what became of it, and measure nothing."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from ...base import Floats
from ...table import Column, Role
from ..cells.spelling import YEARS
from .numbering import (
    MOST_CODES,
    are_balanced,
    are_codes,
    are_places,
    are_whole,
    follow_a_schedule,
    heads_blocks,
    is_flag,
    number_units,
    on_a_grid,
    spans_a_grid,
    were_handed_out,
    within,
)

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
_LATITUDE = re.compile(
    r"(?!delta|diff|change)(\w+ )?(lat|latitude|northing)( ?\(.*\)| dd| deg| n| cent\w+)?|緯度.{0,4}|北緯"
    r"|utm (ns|n|y)|y loc|(y ?(coo(rd(inate)?)?|座標)|(coord(inate)?s?|座標) ?y)( ?\(?k?m\)?)?"
)
_LONGITUDE = re.compile(
    r"(?!delta|diff|change)(\w+ )?(lon|lng|long|longitude|easting)( ?\(.*\)| dd| deg| [ew]| cent\w+)?|経度.{0,4}|東経"
    r"|utm (ew|e|x)|x loc|(x ?(coo(rd(inate)?)?|座標)|(coord(inate)?s?|座標) ?x)( ?\(?k?m\)?)?"
)
_AXIS = re.compile(r"(\w+ )?([xy]) ?\w{0,3}( ?\(m\))?")
_PLANES = ({"east", "north"}, {"x", "y"})
_BOX = {"xmin", "xmax", "ymin", "ymax"}
_CODED = re.compile(
    r"([a-z]{1,2}\d+ )?(sex|gender|reg(ion)?|channel|race|ethnicity|education( level)?|educ|marital( status)?"
    r"|marriage|religion|occupation|employment( status)?|nationality|country|state|province|prefecture"
    r"|district|department|site|batch|(age )?group|class|label|category|treatment|condition|cohort|species|type"
    r"|trt|treat|arm|cond|grp|rep|replicate|block|study|cent(er|re)|school|location|status|diagnosis"
    r"|gen(eration)?|dept|diet|tissue|plan|(police )?precinct|wrkstat|work status|denomination|language"
    r"|machine|operator|sector|industry|zone|habitat|breed|cultivar|業種|産業|部門|品種"
    r"|性別|地域|地区|都道府県|居住地|職業|職種|学歴|最終学歴|婚姻状況|未既婚|学年|学部|所属"
    r"|年代|年齢層|区分|群|クラス|組|学級|班)( ?\(.*\))?"
)
_TYPE = re.compile(r"\w+ (type|category) ?\d?")
_IDENTIFIER = re.compile(
    r"(.* )?id ?(#|no|number|num|str)|(case|record|customer|member|account|sample|order) ?#|.*fips?( ?code)?"
    r"|row ?names?|(street|house|room|apt|apartment|suite|seat|ticket|invoice|serial) (no|nr|number)|street ?num|番地"
)
_NUMBER_OF = re.compile(r"(.{3,}?)(no|nr|num|number)")  # an id, beside the same thing's name
_SAMPLED = re.compile(
    r"subj(ect)?|participant|respondent|patient|panell?ist|assessor|judge|rater|inst|course|被験者|回答者"
    r"|(.* )?stratum|sdmv(psu|stra)|(.* )?(model|type|serial|item|record|row) (index|idx|no|number)"
)
_ENTRY = (
    "cust(omer)?|cli(ent)?|pat(ient)?|pt|subj?|resp|emp|acct?|account|stud?|mem(ber)?|pers(on)?|hh|user"
    "|row|rec(ord)?|obs|case|seq|ref|inv(oice)?|ord(er)?|txn|trans|prod|item"
)
_SHORT_ID = re.compile(rf"({_ENTRY}) ?(id|no|nr|nbr)|[psc]id|seqn")
# But not acid, fluid, paid, steroid and their like.
_ENDS_IN_ID = re.compile(r"[a-z]{2,}(?<![aou])(?<!ac|ol|al|um|ov|br|ip|ap|rb|gr)id")
_SURVEY_WEIGHT = re.compile(
    r"(survey|svy|sampling|design|post ?strat\w*|raking|replicate|expansion) ?(weights?|wgh?t|wt)( ?\d+)?"
    r"|(sen|stu|sch|hh|hou|per|fin|tot|pop|samp)wgt( \w+)?"
    r"|(p|an)weight|pspwght|(per|hh|asec)wt|wt(mec|int)(\dyr|prp)|wtss(all|nr|ps)?|w f(stu|sch)wt"
    r"|(集計|抽出|標本|補正)用?(ウ[ェエ]イト|乗率)|ウ[ェエ]イトバック値?|乗率"
)
_ANY_WEIGHT = re.compile(
    r"((final|base|case|sample|person|resp(ondent)?|household|hh|pop(ulation)?|panel|wave ?\d*|rake|rim|adj|norm|[a-z])"
    r" ?)?(weights?|wgh?t|wt)( ?\d+)?|pw|(ウ[ェエ][イー]ト|重み)値?"
)
_CHANCE = re.compile(r"((sampl(e|ing)|inclusion|selection) )?prob(ability)?|抽出[確]?率")  # a weight's inverse
# These also name amounts, so their numbers must behave as ids do.
_UNIT = re.compile(
    r"person|case|cell|seq ?no|family|household|litter|brood|school|class|hospital|clinic|institution|cent(er|re)"
    r"|firm|company|store|shop|team|plot|site|station|location|tract|lot|batch|(.* )?strata|cluster|psu"
    r"|state|county|country|region|district|community|village|student|pupil|child|kid|mother|teacher|sch"
    r"|individual|municipality|town|animal|cl(ust)?"
    r"|\w{3,} ?(id|nr|no)|\w+ ?code|nr|id ?\d|学校|世帯|店舗|地点"
    rf"|({_ENTRY}) ?num(ber)?"
)
_OCCASION = re.compile(
    r"((survey|study|sampling|crop|growing) )?(time|day|week|month|quarter|season|year|yr|period|wave|round|visit"
    r"|session|sample|trial|occasion|term|semester|series|学期|time ?point)( ?(no|nr|num(ber)?))?"
    r"|(調査|測定)?(時点|時期|回)|週|期|四半期|作期|季節|年次"
)
_POSITION = re.compile(r"index|idx|no|obs|番号|連番")
_CALENDAR = {"year": YEARS, "quarter": range(1, 5), "month": range(1, 13), "day": range(1, 32)}
_CALENDAR |= {"年": YEARS, "月": _CALENDAR["month"], "日": _CALENDAR["day"]}
_RANK = re.compile(r"((overall|total|final) )?rank(ing)?|(総合|合計|学年|クラス)?順位")
_DAY = re.compile(r"(.* )?(date|datetime|timestamp)( .*)?|.*(日付|日時)|\w{2,}(?<![曜休祝平土\d])日|タイムスタンプ")
_DAY_OF = re.compile(r"(day|week) ?of ?(the )?(week|month|year)|weekday|[wy]day|曜日")
_HOUR = re.compile(r"time|time of day|時刻")
OUTCOME = re.compile(
    r"((is|has|did|will|customer|loan|credit) )?(churn(ed)?|default(ed)?|attrition|exited|fraud|converted"
    r"|outcome|target|class|label|status|response|diagnosis|survived|died|dead|death|deceased|relapsed?|cens(or(ed)?)?)"
    r"( (event|flag|label|status|yn|payment next month))?"
    r"|(解約|退会|離反|離職|延滞|不履行|成約|死亡|生存|再発|打ち切り)の?(有無|フラグ)?"
)
# A study of survival records how each case ended, and when.
_ENDING = re.compile(
    r"((vital|os|pfs|dfs|rfs|surv(ival)?|death) )?(status|event)|(fu|pg)stat|cens(or(ed)?)?|died|dead|death"
    r"|転帰|イベント|打ち切り|死亡"
)
_DEATH = re.compile(r"died|dead|death|死亡")
_FOLLOW_UP = re.compile(
    r"(fu|pg|s|surv(ival)? ?|follow ?up |event )?time|t?(start|stop)|time to .*|(os|pfs|dfs|rfs|survival|follow ?up)"
    r"( ?(time|days|months|years))?|(生存|観察|追跡)(期間|時間|日数)"
)
_ENDED = re.compile(
    r"\b(yes|y$|true|1$|dead|died|death|deceased|alive|living|censor|event|relapse|recur|progress|fail)|死|生存|打ち切り|あり|有",
    re.IGNORECASE,
)
MOST_ENDINGS, FEWEST_BESIDE_A_PLANE = 4, 6
# Years; days as spreadsheets count them, 1941 to 2064; and seconds since 1970, 1979 to 2096.
_DATE_SPANS = (YEARS.start, YEARS.stop), (15_000, 60_000), (3e8, 4e9)
WIDE = 2_000  # more columns than this are genes or words, whatever they are called
PREFECTURES = 47


def background(columns: Mapping[str, Floats], names: list[str]) -> Iterator[tuple[str, Role, str]]:
    """Which of `columns` are such, with a role and the reason. `names` are those of the whole table."""
    mapped = any(map(_LATITUDE.fullmatch, names)) and any(map(_LONGITUDE.fullmatch, names))
    axes = {name: found[2] for name in columns if (found := _AXIS.fullmatch(name)) and on_a_grid(columns[name])}
    box = [name for name in names if name.replace(" ", "") in _BOX]
    placing = {*(axes if len(set(axes.values())) == 2 else ()), *(box if len(box) == len(_BOX) else ())}
    for pair in _PLANES if mapped else ():  # beside degrees, the same places on a flat map
        placing |= pair if pair <= columns.keys() and not any(is_flag(columns[name]) for name in pair) else set()
    placing |= _lone_plane(names) if len(columns) >= FEWEST_BESIDE_A_PLANE else set()
    dated = any(map(_DAY.fullmatch, names))
    calendar = _calendar_parts(names)
    weights = {name for name, numbers in columns.items() if _are_survey_weights(name, numbers)}
    for name, numbers in columns.items():
        if is_from_tool(name, names):
            yield name, "ignored", "survey_tool"
        elif name in placing or (mapped and (_LATITUDE.fullmatch(name) or _LONGITUDE.fullmatch(name))):
            yield name, "ignored", "coordinate"
        elif (
            _IDENTIFIER.fullmatch(name)
            or ((found := _NUMBER_OF.fullmatch(name)) and f"{found[1]}name" in names and are_whole(numbers))
            or (name.endswith("code") and within(numbers, 1_000, np.inf) and are_whole(numbers))
            or (_TYPE.fullmatch(name) and not within(numbers, 0, 999) and _recur(numbers))
            or (_SAMPLED.fullmatch(name) and are_whole(numbers))
            or ((_SHORT_ID.fullmatch(name) or _ENDS_IN_ID.fullmatch(name)) and are_places(numbers))
        ):
            yield name, "ignored", "identifier"
        elif name in weights or (weights and _CHANCE.fullmatch(name) and within(numbers, 0, 1)):
            yield name, "ignored", "weight"
        elif _RANK.fullmatch(name) and are_places(numbers):
            yield name, "ignored", "rank"
        elif name == "year" and (within(numbers, 50, 99) or within(numbers, 1500, 2200)) and are_whole(numbers):
            yield name, "ignored", "year"
        elif _POSITION.fullmatch(name) and follow_a_schedule(numbers):
            yield name, "ignored", "counter"
        elif (
            (_DAY.fullmatch(name) and any(within(numbers, *span) for span in _DATE_SPANS))
            or (dated and _HOUR.fullmatch(name) and within(numbers, 0, 1))
            or (name in calendar and np.isin(numbers[~np.isnan(numbers)], calendar[name]).all())
            or (_DAY_OF.fullmatch(name) and within(numbers, 0, 366) and are_whole(numbers))
            or (_OCCASION.fullmatch(name) and follow_a_schedule(numbers))
        ):
            yield name, "ignored", "date"
        elif _is_coded_group(name, numbers):
            yield name, "group", "coded_group"
        elif (_UNIT.fullmatch(name) and (number_units(numbers) or are_balanced(numbers))) or were_handed_out(numbers):
            yield name, "ignored", "identifier"
        elif spans_a_grid(numbers):
            yield name, "ignored", "year" if within(numbers, YEARS.start, YEARS.stop) else "key"
        elif heads_blocks(name, columns):
            yield (name, "group", "coded_group") if numbers[-1] <= MOST_CODES else (name, "ignored", "identifier")


def _lone_plane(names: list[str]) -> set[str]:
    """X and then Y, among columns with real names. Beside a Z they may be a thing's three sizes."""
    before, at = ["", *names, ""], names.index("x") if "x" in names else len(names)
    lone = names[at : at + 2] == ["x", "y"] and len(before[at]) != 1 and len(before[at + 3]) != 1
    return {"x", "y"} if lone else set()


def _recur(numbers: Floats) -> bool:
    return are_whole(numbers) and len(np.unique(numbers)) <= len(numbers) / 3


def _is_coded_group(name: str, numbers: Floats) -> bool:
    if _CODED.fullmatch(name) or (_TYPE.fullmatch(name) and not name[-1].isdigit()):
        return are_codes(numbers, PREFECTURES if re.search("pref|都道", name) else MOST_CODES)
    if not (name.endswith(tuple("3456789")) and _CODED.fullmatch(name[:-1].strip())):
        return False
    count = int(name[-1])  # race4 has four levels
    return are_codes(numbers, count) and len(np.unique(numbers[~np.isnan(numbers)])) == count


def _calendar_parts(names: list[str]) -> dict[str, range]:
    """Two or more parts of one date, as "month sold" and "year sold" are, with the values that each can have."""
    dates: dict[tuple[str, ...], dict[str, range]] = {}
    for name in names:
        words = name.split(" ")
        if len(words) <= 3 and (part := next((word for word in words if word in _CALENDAR), None)):
            dates.setdefault(tuple(word for word in words if word != part), {})[name] = _CALENDAR[part]
    # Without a year, "sales day" and "sales month" are amounts in two periods.
    dated = (parts for rest, parts in dates.items() if len(parts) > 1 and (not rest or YEARS in parts.values()))
    return {name: values for parts in dated for name, values in parts.items()}


def survival(columns: Mapping[str, Column]) -> Iterator[tuple[str, Role, str]]:
    """Names as plain as "status" and "time" are outcomes only together."""
    times = [name for name, one in columns.items() if _FOLLOW_UP.fullmatch(name) and one.numbers is not None]
    endings = [name for name in columns if times and _ENDING.fullmatch(name)]
    if endings := [name for name in endings if _tells_endings(name, columns[name])]:
        yield from ((name, "group", "outcome") for name in endings)
        yield from ((name, "ignored", "follow_up") for name in times)


def _tells_endings(name: str, column: Column) -> bool:
    """In small codes or in words, unlike a race's event, a web server's status or a count of deaths."""
    if not 1 < len(levels := column.levels[0]) <= MOST_ENDINGS:
        return False
    if column.numbers is None:
        return any(map(_ENDED.search, levels))
    return within(column.numbers, -1, 9) and (len(levels) == 2 or not _DEATH.fullmatch(name))


def _are_survey_weights(name: str, numbers: Floats) -> bool:
    """A name that could also be a body's needs values that average 1; roughly will do if no balance gave them."""
    if _SURVEY_WEIGHT.fullmatch(name):
        return within(numbers, 0, np.inf)
    if not (_ANY_WEIGHT.fullmatch(name) and within(numbers, 0, 100)):
        return False
    known = numbers[~np.isnan(numbers)]
    computed = np.mean(np.abs(known - known.round(4)) > 1e-6) > 0.5
    return bool(abs(known.mean() - 1) < (0.2 if computed else 0.01))


def is_outcome(name: str, column: Column) -> bool:
    """Segments that were formed with churn would differ in churn by construction."""
    return bool(OUTCOME.fullmatch(name)) and len(column.levels[0]) == 2


def is_from_tool(name: str, names: list[str]) -> bool:
    """A survey tool adds several columns, so one such name alone proves nothing."""
    return (
        bool(_TOOL.fullmatch(name) or _TOOL_TOO.fullmatch(name))
        and sum(bool(_TOOL.fullmatch(one)) for one in names) > 1
    )
