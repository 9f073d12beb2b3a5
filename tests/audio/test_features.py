import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.audio.events import find_events
from engine.audio.features import GLIDE, ONSET, RATE_HZ, SAMPLE_RATE_HZ, SWELL, lagged
from engine.scoring.voice import voice_probability
from tests.footage import features_of, sound_of

TIMES_S = np.arange(4 * SAMPLE_RATE_HZ) / SAMPLE_RATE_HZ


def burst(start_s):
    return np.random.default_rng(0).normal(size=len(TIMES_S)) * np.where(
        abs(TIMES_S - start_s - 0.5) < 0.5, 0.3, 0.01
    )


def test_a_swell_is_heard_when_it_happens_on_the_files_clock():
    audio = features_of(burst(1.5), start_s=100)
    assert audio.series[:, SWELL].argmax() == pytest.approx(audio.steps(np.array(101.5)), abs=3)
    assert audio.loudness_at(np.array([99, 100.5, 102, 105])) == pytest.approx([0, 0, 1, 0], abs=0.15)


@pytest.mark.parametrize("semitones", [-3, 2])
def test_a_change_of_note_at_one_level_is_an_onset_and_a_glide_its_way(semitones):
    turns = np.cumsum(440 * 2 ** (semitones / 12 * (TIMES_S > 2.5))) / SAMPLE_RATE_HZ
    middle = features_of(sum(np.sin(2 * np.pi * k * turns) / k for k in range(1, 7))).series[100:700]
    assert 0.5 + middle[:, ONSET].argmax() / RATE_HZ == pytest.approx(2.5, abs=0.015)
    assert 0.5 + (semitones * middle[:, GLIDE]).argmax() / RATE_HZ == pytest.approx(2.5, abs=0.015)


@pytest.mark.parametrize(("gain", "block_samples"), [(0.003, 16_000), (1, 333), (3, 50_001)])
def test_neither_gain_nor_block_size_matters(gain, block_samples):
    changed = features_of(gain * burst(1), block_samples=block_samples)
    assert changed.series == pytest.approx(features_of(burst(1)).series, abs=0.01)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-30, 50), min_size=1, max_size=6),
    st.integers(-25, 25),
    st.integers(1, 9),
    st.integers(1, 4),
)
def test_a_lagged_series_is_the_series_at_those_steps_and_zero_outside(steps, first, count, step):
    series, lags = np.arange(1.0, 21), range(first, first + count * step, step)
    expected = [[series[at + lag] if 0 <= at + lag < 20 else 0 for lag in lags] for at in steps]
    assert lagged(series, np.array(steps), lags).tolist() == expected


def test_speech_is_likely_a_voice_and_noise_and_blows_are_not(small_scene):
    voice, drum = (features_of(sound_of(small_scene(kind))) for kind in ("talker", "drummer"))
    assert voice_probability(voice, 0, 6) > 0.7
    assert voice_probability(drum, 0, 6) < 0.5
    assert voice_probability(features_of(burst(1)), 0, 4) < 0.5


@pytest.mark.parametrize(
    ("count", "length_s", "roughness"), [(7, 0.9, 0.8), (4, 0.15, 0.0)], ids=["roars", "barks"]
)
def test_each_call_is_one_event_however_rough(count, length_s, roughness):
    random, times_s = np.random.default_rng(count), np.arange(12 * SAMPLE_RATE_HZ) / SAMPLE_RATE_HZ
    onsets_s = 0.5 + np.cumsum(length_s + random.uniform(0.15, 0.6, count)) - length_s
    level = sum(
        random.uniform(0.4, 1) * ((times_s > start) & (times_s < start + length_s)) for start in onsets_s
    )
    level = 0.01 + level * (1 + roughness * np.sin(2 * np.pi * 28 * times_s))
    events_s = find_events(features_of(0.2 * level * random.normal(size=len(times_s))))
    assert events_s[:, 0] == pytest.approx(onsets_s, abs=0.03)
    assert events_s[:, 1] == pytest.approx(onsets_s + length_s, abs=0.05)
