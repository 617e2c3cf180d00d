import ast
import re
from pathlib import Path
from string import Formatter

import dimlens
from dimlens.core.base import say
from dimlens.core.base.messages import LANGUAGES, catalogue

ROOT = Path(dimlens.__file__).parent
SOURCES = [
    *ROOT.glob("*.py"),
    *(p for part in ("core", "components", "callbacks") for p in (ROOT / part).rglob("*.py")),
]


def placeholders(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name and not name.startswith("term[")}


def test_every_language_has_every_message():
    assert {path.name for path in (ROOT / "locales").iterdir()} == set(LANGUAGES) == {"en", "ja"}
    assert catalogue("ja").keys() ^ catalogue("en").keys() == set()


def test_every_message_in_the_source_exists_and_is_given_its_values():
    checked = 0
    for path in SOURCES:
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if not (isinstance(call, ast.Call) and call.args and isinstance(call.args[0], ast.Constant)):
                continue
            if getattr(call.func, "id", getattr(call.func, "attr", "")) not in ("say", "t"):
                continue
            given = {keyword.arg for keyword in call.keywords}
            for language in LANGUAGES:
                needed = placeholders(catalogue(language)[call.args[0].value])
                assert None in given or needed <= given, f"{path.name}: {call.args[0].value}"
            checked += 1
    assert checked > 300


def test_long_lists_are_shortened_and_digits_grouped():
    assert (
        say("common.and_more", shown=list("abcdefgh"), more=1200).text() == "a, b, c, d, e, f and 2 more and 1,200 more"
    )


def test_nothing_is_left_in_english_in_japanese():
    """A Japanese entry has Japanese in it, unless it is only a name, a number or placeholders."""
    names = r"\{[^}]*\}|PCA|NMF|t-SNE|UMAP|FAMD|H?DBSCAN|k-means|cos|UTF|Shift_JIS|EUC|CSV"
    names += "|MDS|PNG|SVG|JSON|Parquet|Python|Dimlens"
    untranslated = {
        key: text
        for key, text in catalogue("ja").items()
        if re.search("[A-Za-z]{3}", re.sub(names, "", text)) and not re.search("[ぁ-んァ-ヶ一-龠]", text)
    }
    assert untranslated == {}


def test_a_method_rewords_only_messages_that_exist_and_with_their_values():
    for texts in map(catalogue, LANGUAGES):
        for key in (key for key in texts if key.startswith("wording.")):
            usual = key.split(".", 2)[2]
            assert placeholders(texts[key]) <= placeholders(texts[usual]) | placeholders(catalogue("en")[usual]), key


def test_a_list_never_hides_just_one_name():
    assert say("common.and_more", shown=list("abcdefg"), more=9).text() == "a, b, c, d, e, f, g and 9 more"


def test_names_that_would_run_together_in_a_list_are_quoted():
    artists = say("findings.high", names=["Kapoor, Anish", "Christo"])
    assert artists.text() == "High: “Kapoor, Anish”, “Christo”."
    assert "Kapoor, Anish、Christo" in artists.text("ja")
    assert say("findings.low", names=["Are you shy?"]).text() == "Low: “Are you shy?”."
