import pytest
from awkward import write_awkward_files
from walker import Walker


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_random_walk_holds_the_invariants(tmp_path):
    walker = Walker(1, write_awkward_files(tmp_path))
    walker.walk(240)
    assert len(walker.charts_seen) > 5
    assert min(walker.counts[checked] for checked in ("names", "exports", "work", "undos", "early clicks")) > 1
