import numpy as np
import pandas as pd
import pytest
from everyday import ROWS, measurements

from dimlens.core.base.reading_options import Reading
from dimlens.core.explain.segments.portraits import portraits
from dimlens.core.reading.read import read_table


@pytest.fixture
def read(tmp_path):
    def read(frame, **options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return read_table(tmp_path / "table.csv", Reading(**options))

    return read


@pytest.fixture
def towns(analysis_for):
    """A panel of small, middling and large towns."""
    size = np.repeat([100.0, 104, 110], [30, 60, 30])
    frame = measurements(2) / 90 + size[:, None]
    frame.insert(0, "town", [f"Town {chr(65 + row // 5)}" for row in range(ROWS)])
    frame.iloc[30:35, 1:] = frame.iloc[30:90, 1:].mean().to_numpy()
    return analysis_for(frame, {"cluster": {"method": "kmeans", "k": 3}})[portraits].each


@pytest.fixture
def scored():
    """A questionnaire that comes with the score of each of five scales, whose items are interleaved."""
    items = pd.DataFrame(np.random.default_rng(0).integers(1, 8, (300, 110))).add_prefix("q")
    return items.assign(**{name: items.iloc[:, at::5].sum(axis=1) for at, name in enumerate("OCEAN")})
