import numpy as np
import pytest

from engine.scoring.calibration import calibration
from engine.scoring.evidence import combined


@pytest.mark.parametrize("count", [1, 5, 300])
def test_luck_does_not_add_up_however_many_parts_there_are(count):
    luck = np.random.default_rng(count).normal(-2, 2, (count, 4000))  # likelihood ratios with a mean of 1
    assert np.mean(combined(list(luck)) > -np.log(0.02)) < 0.02


def test_one_clear_part_among_many_counts_and_so_do_many_faint_ones():
    assert combined([np.array([20.0]), *[np.array([-3.0])] * 200]) > 10
    assert combined([np.array([0.5])] * 40) > 10


@pytest.mark.parametrize("kind", ["face", "object"])
@pytest.mark.parametrize("duration_s", [1, 7, 3600])
def test_more_evidence_is_less_likely_by_chance_and_the_threshold_agrees(kind, duration_s):
    null = calibration().nulls[kind]
    p_values = [null.p_value(evidence, duration_s) for evidence in np.linspace(-5, 200, 500)]
    assert p_values[0] == 1
    assert (np.diff(p_values) <= 0).all()
    for rate in (0.3, 0.02, 1e-4):
        assert null.p_value(null.threshold(rate, duration_s), duration_s) == pytest.approx(rate)
