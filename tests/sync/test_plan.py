import numpy as np
import pytest

from engine.results import Offset, OffsetPiece
from engine.sync.plan import constant, planned

JUMPING = Offset("synchrony", 100, True, pieces=(OffsetPiece(0, 30, 100, 130), OffsetPiece(30, 60, 430, 460)))


@pytest.mark.parametrize("later_ms", np.random.default_rng(0).uniform(-500, 500, 5))
def test_a_nudge_moves_every_piece_and_keeps_drift_and_jumps(later_ms):
    for before, after in zip(JUMPING.pieces, planned(JUMPING, later_ms), strict=True):
        assert after.start_offset_ms == pytest.approx(before.start_offset_ms - later_ms)
        assert after.drift == pytest.approx(before.drift)


def test_a_doubtful_measurement_counts_for_nothing_until_the_visitor_nudges():
    doubtful = Offset("synchrony", 700, False, pieces=(OffsetPiece(0, 8, 700, 700),))
    assert (planned(doubtful), planned(doubtful, -120)) == ((), constant(120))
