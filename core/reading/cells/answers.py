"""What an answer in a survey says: its number, its place on a scale, or that it is no answer."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from .spelling import sort_of

LONGEST_ANSWER = 100
_UNSURE = re.compile(
    r"(i )?(don't|do not|dont) (know|remember)\b.*|(not sure|unsure|no opinion|no idea|can't say|cannot say|dk)\b.*"
    r"|.*(わからない|分からない|分らない|わかりません).*|判断できない"
)
_NO_ANSWER = re.compile(
    rf"{_UNSURE.pattern}|(i )?(prefer|rather|would rather) not to \w+"
    r"|(not applicable|does not apply|doesn't apply)( to me)?"
    r"|.*\bn/a\b.*|no (answer|response)|not (answered|asked)|refus(ed|al)|declined?( to \w+)?|skipped|inapplicable|iap"
    r"|.*(答えたくない|回答しない|利用していない|利用したことがない).*|該当なし|該当しない|非該当"
)
_NONE = re.compile(
    r"never|none|not at all|(i )?(don't|do not) (watch|drink|smoke|eat|use|drive|play|work|exercise|read|own|have)\b.*"
    r"|(全く|まったく)?(し(てい)?|見|飲ま|吸わ|使わ|食べ|読ま|持ってい)ない"
)
_NUMBERED = [
    re.compile(pattern)
    for pattern in (
        r"[(\[](?P<number>\d\d?)[)\]] ?(?P<words>\D.*)?",  # (5) and (5) Agree
        r"(?P<number>-?\d\d?)( ?[-–.:=)、] ?| |(?=[^\x00-\x7f]))(?P<words>[^\d\s].*)",  # 4. Agree
        r"(?P<words>\D+?) ?[-=(\[ ]? ?(?P<number>\d\d?)[)\]]?",  # Agree (4)
        r"(?P<number>-?\d\d?)(\.0)?(?P<words>)",
    )
]
_CIRCLED = {0x2460 + at: f"({at + 1})" for at in range(11)}

# Scales with two poles: the words for the high one, and for the low one. "Not" before the high word also makes it low.
_POLES = {
    "agreement": (
        "agree|そう思う|思う|そう思います|同意(する|できる)?|賛成|そうだ",
        "disagree|そうは?思わない|思わない|そう思いません|同意(しない|できない)|反対|ちがう|違う",
    ),
    "fit": (
        "true( of me)?|like me|accurate|characteristic( of me)?|[当あ]てはまる",
        "untrue( of me)?|false|unlike me|inaccurate|uncharacteristic( of me)?|[当あ]てはまらない",
    ),
    "satisfaction": (
        "satisfied|満足(している|した)?",
        "(dis|un)satisfied|不満足?(である|だ)?|満足していない|満足しなかった",
    ),
    "importance": ("important|重要(である|だ)?|重視する", "unimportant|重要で[はも]?ない|重視しない"),
    "likelihood": ("likely", "unlikely"),
    "favour": ("favou?rabl[ey]|like|好き", "unfavou?rabl[ey]|dislike|嫌い|好きでは?ない"),
    "support": ("support|approve|(in )?favou?r", "oppose|disapprove"),
    "ease": ("easy|簡単|易しい", "difficult|hard|難しい"),
    "use": ("useful|helpful|effective|役に?立った|役に?立つ", "useless|unhelpful|ineffective|役に?立たな(い|かった)"),
    "habit": ("している", "していない"),
    "feeling": ("感じる", "感じない"),
    "understanding": ("(理解)?できた|(理解)?できる", "(理解)?できなかった|(理解)?できない"),
    "interest": ("interested|(興味|関心)が?ある", "(un|dis)interested|(興味|関心)[がは]?ない"),
    **{
        word: (word, f"(un|in){word}")
        for word in ("comfortable", "happy", "confident", "familiar", "concerned", "acceptable", "appropriate", "clear")
    },
    "quality": ("good|[良よ](い|かった)", "bad|poor|悪(い|かった)|[良よ]くな(い|かった)"),
    "tone": ("positive|better", "negative|worse"),
    "level": ("high|高い?", "low|低い?"),
}
_STRENGTHS = {
    "slightly|a little|a bit|mildly|少し|すこし|わずかに": 1,
    "somewhat|tend to|partly|partially|rather|more or less|やや|まあ|まあまあ|ある程度|多少|どちらかと[い言](えば|うと)"
    "|あまり|それほど|さほど": 2,
    "moderately|fairly|mostly|probably|だいたい|おおむね|概ね": 3,
    "": 4,
    "quite|かなり|ほとんど|よく": 5,
    "very|very much|strongly|highly|much|とても|強く|大変|たいへん|大いに|大|すごく|十分に?": 6,
    "extremely|certainly|completely|totally|entirely|fully|definitely|absolutely|very strongly|at all"
    "|非常に|全く|まったく|全然": 7,
}
_NOT_STRENGTHS = {"very|so|too|that|really": 2, "": 4, "at all": 7}
_MIDDLE = re.compile(
    r"indifferent|neither( .*( n?or |/).*)?|neutral([;,] no opinion| ?/ ?.*)?|undecided"
    r"|average|medium|moderate|ok(ay)?|so-so|(about )?the same|no change"
    r"|どちら(でも|とも)(ない|[い言]えない|思わない)|普通|ふつう|中立|中|中程度"
)
# Scales that rise step by step.
_LADDERS = {
    "frequency": (
        "never|none of the time|not at all|(全く|まったく|全然)(ない|なかった|しない)",
        "almost never|hardly ever|very rarely|ほとんど(ない|なかった|しない)|めったに(ない|しない)",
        "rarely|seldom|a little of the time|once in a while|once or twice"
        "|少しだけ|まれに(ある|する)?|あまり(ない|なかった|しない)",
        "occasionally|several days|たまに(ある|あった|する)?",
        "sometimes|some of the time|(ときどき|時々)(ある|あった|する)?",
        "about half (of )?the time|more than half the days|fairly often",
        "often|frequently|(よく|しばしば)(ある|あった|する)?",
        "very often|very frequently|(とても|非常に)よく(ある|する)|頻繁に(ある|する)",
        "usually|most of (the )?time|たいてい",
        "(almost|nearly) always|nearly every day|ほとんどいつも(ある|あった)?",
        "always|all (of )?the time|(いつも|常に)(ある|あった|する|している)?",
    ),
    "interval": (
        "never|(全く|まったく)?(ない|しない)",
        "less (often|than once a month|than monthly)|yearly|once a year|a few times a year|年に?数回",
        "monthly|once a month|月に?1回(程度)?",
        "(a few|several|2-3) times a month|less than (once a week|weekly)|月に?(数|2[~〜]3)回(程度)?",
        "weekly|once a week|週に?1回(程度)?",
        "(a few|several|2-3) times a week|週に?(数|2[~〜]3)回(程度)?",
        "4-6 times a week|almost (daily|every day)|ほぼ毎日",
        "daily|every day|once a day|毎日",
        "several times a day",
    ),
    "extent": (
        "(very slightly or )?not at all|none( at all)?",
        "very little|not (very )?much|not really",
        "a little( bit)?|slightly|mild",
        "somewhat|some",
        "moderately|moderate|a moderate amount",
        "quite a (bit|lot)|considerably",
        "a lot|very|very much|severe",
        "extremely|a great deal|completely|very severe",
    ),
    "grade": (
        "terrible|awful|very (poor|bad)|far below average",
        "poor|bad",
        "(somewhat )?below average",
        "fair|不可",
        "average|ok(ay)?|neutral|satisfactory|可",
        "(somewhat )?above average",
        "good|良",
        "very good|far above average|優",
        "excellent|秀",
        "outstanding|superb",
    ),
    "certainty": (
        "definitely (not|no|will not)",
        "probably (not|no|will not)",
        "might or might not|maybe|possibly",
        "probably( yes| will)?",
        "definitely( yes| will)?",
    ),
}
# Of any quality, each of which is a scale of its own.
_DEGREES = (
    r"not at all (\w+)|not (\w+) at all",
    r"not (?:very|so|too) (\w+)",
    r"(?:a little|a bit|slightly) (\w+)",
    r"somewhat (\w+)",
    r"(?:moderately|fairly) (\w+)",
    r"quite (\w+)",
    r"very (\w+)",
    r"extremely (\w+)",
)
# In a column on its own, these words more often name groups of rows than answer a question.
EVERYDAY_SCALES = frozenset({"quality", "tone", "level", "grade", "extent", "interval", "ease"})
TWO_POLED = frozenset(_POLES)
SCALES = (*_POLES, *_LADDERS)


@dataclass(frozen=True)
class Answer:
    words: str  # without its number
    number: int | None
    ranks: dict[str, int]  # on each scale that has these words; between two poles, 0 is the middle
    absent: bool  # "Don't know", or a missing mark

    def is_middle(self, code: float, steps: Collection[float]) -> bool:
        """Whether it is a "Not sure" whose code puts it halfway along a scale, and so is a step like the others."""
        below, above = sum(step < code for step in steps), sum(step > code for step in steps)
        return 0 < below == above and min(steps) + max(steps) == 2 * code and bool(_UNSURE.fullmatch(self.words))


def says_none(cell: str) -> bool:
    """Among amounts, as "do not watch" does among hours. "Did not finish" is no time of 0."""
    found = answer(cell)
    return not found.absent and found.number is None and bool(_NONE.fullmatch(found.words))


def answer(cell: str) -> Answer:
    text = " ".join(unicodedata.normalize("NFKC", cell[:LONGEST_ANSWER].translate(_CIRCLED)).lower().split())
    words, number = text.replace("’", "'").rstrip(".。"), None
    if not _ranks(words) and (found := next(filter(None, (form.fullmatch(words) for form in _NUMBERED)), None)):
        words, number = (found["words"] or "").strip("() "), int(found["number"])
    ranks = _ranks(words)
    marked = sort_of(words) == "missing" if words else number is None
    return Answer(words, number, ranks, not ranks and (marked or bool(_NO_ANSWER.fullmatch(words))))


def _ranks(words: str) -> dict[str, int]:
    if _MIDDLE.fullmatch(words):
        ranks = dict.fromkeys(_POLES, 0)
    else:
        ranks = {scale: rank for scale, poles in _POLES.items() if (rank := _between_poles(words, *poles))}
    for scale, steps in _LADDERS.items():
        for rank, step in enumerate(steps):
            if re.fullmatch(step, words):
                ranks[scale] = rank
    for rank, step in enumerate(_DEGREES):
        if found := re.fullmatch(step, words):
            ranks[f"how {found[found.lastindex or 0]}"] = rank
    return ranks


def _between_poles(words: str, high: str, low: str) -> int:
    """How strongly the words lean to a pole; 0 where they are not of this scale."""
    opposite = f"(.*?)(?:{low}|(?<=ly )not (?:{high}))"  # as in "definitely not true"
    forms = ((opposite, -1, _STRENGTHS), (f"(?:do )?not (.*?)(?:{high})", -1, _NOT_STRENGTHS))
    for form, sign, strengths in (*forms, (f"(.*?)(?:{high})", 1, _STRENGTHS)):
        if found := re.fullmatch(f"(?:i )?{form}(?P<after>(?: [a-z]+){{0,2}})", words):
            adverb = (found[1] + found["after"]).strip(" 、,")
            if strength := next((value for one, value in strengths.items() if re.fullmatch(one, adverb)), 0):
                return sign * strength
    return 0
