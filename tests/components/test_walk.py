import pytest
from walker import Walker


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_walk_meets_no_exception_blank_chart_or_stale_picture(seed):
    walker = Walker(seed, avoid=["umap"])  # it takes most of a minute to compile
    walker.walk(150)
    assert len(walker.charts_seen) > 5
