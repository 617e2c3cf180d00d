"""Where Auto found no natural groups, the texts about its result say "segment" for "cluster"."""

import re

from ..base.messages import catalogue

# Entries, or tables of them, that speak of the result on the page and not of clustering as such.
_OF_THE_RESULT = (
    "structure.",
    "chart.smaller_clusters",
    "chart.profile.",
    "chart.silhouettes.",
    "chart.cluster_map.",
    "chart.truth_map.",
    "chart.cross_table.",
    "chart.cluster_images.",
    "heat_map.",
    "new_rows.by_probability",
    "page.colour.cluster",
    "table.cluster",
)
_AS_THEY_ARE = ("structure.verdict.",)  # "No clear clusters"
_NOUN = re.compile(r"(?<!\{)\b[Cc]luster(?=s?\b(?!-free| tab))|クラスタ(?!リング|のない|」タブ)")
_SEGMENT = {"cluster": "segment", "Cluster": "Segment", "クラスタ": "セグメント"}


def segment_template(key: str, language: str) -> str | None:
    """None where the usual one stands, so that only a text with the word waits for the clustering."""
    if not key.startswith(_OF_THE_RESULT) or key.startswith(_AS_THEY_ARE):
        return None
    template, changes = _NOUN.subn(lambda found: _SEGMENT[found[0]], catalogue(language)[key])
    return template if changes else None
