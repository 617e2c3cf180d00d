import numpy as np
import pandas as pd
import pytest

from dimlens.core.explain.stages import checks


def healthy():
    return pd.DataFrame(np.random.default_rng(0).normal(50, 5, (200, 4)), columns=list("abcd"))


@pytest.mark.parametrize(
    ("spoil", "recipe", "key", "named"),
    [
        (lambda t: t.assign(c=t.c * 1000), {"scaling": "none"}, "dominant", "c"),
        (lambda t: t.assign(c=np.exp(t.c / 3)), {}, "skewed", "c"),
        (lambda t: t.assign(e=32 - 1.8 * t.b), {}, "duplicates", "e repeats b"),
        (lambda t: t.add(np.eye(200, 1, -16) * 200), {}, "outlier", "#17"),
        (lambda t: t.assign(e=np.random.default_rng(1).integers(1, 4, 200)), {}, "class_code", "e"),
    ],
)
def test_a_planted_fault_is_named_and_its_fix_removes_it(analysis_for, spoil, recipe, key, named):
    analysis = analysis_for(spoil(healthy()), recipe)
    (found,) = [notice for notice in analysis[checks] if notice.message.key == f"checks.{key}"]
    assert named in str(found.message)
    assert analysis.with_recipe(analysis.recipe.edited(found.fixes[0].edits))[checks] == []


@pytest.mark.parametrize("sample", ["penguins", "iris", "wine", "moons", "noise"])
def test_ordinary_tables_raise_nothing(analysis_for, sample):
    assert analysis_for(sample)[checks] == []


def test_ratings_are_not_taken_for_class_codes(analysis_for):
    ratings = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (100, 6))).add_prefix("q")
    assert analysis_for(ratings)[checks] == []
