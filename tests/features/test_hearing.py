from types import SimpleNamespace

import numpy as np
import pytest

import engine
from engine.features.hearing import GLIDE, ONSET, SAMPLE_RATE_HZ, SWELL, listen
from engine.progress import ignore


def hear(sound, block_samples=16_000, start_s=0.0):
    blocks = np.split(sound.astype(np.float32), range(block_samples, len(sound), block_samples))
    clip = SimpleNamespace(
        start_s=start_s, duration_s=len(sound) / SAMPLE_RATE_HZ, sound_blocks=lambda _: blocks
    )
    return listen(clip, 25, ignore)


def burst(start_s):
    times_s = np.arange(4 * SAMPLE_RATE_HZ) / SAMPLE_RATE_HZ
    return np.random.default_rng(0).normal(size=len(times_s)) * np.where(
        abs(times_s - start_s - 0.5) < 0.5, 0.3, 0.01
    )


def test_a_swell_is_heard_when_it_happens_on_the_files_clock():
    hearing = hear(burst(1.5), start_s=100)
    assert hearing.times_s[hearing.series[:, SWELL].argmax()] == pytest.approx(101.5, abs=0.015)
    assert hearing.loudness_at(np.array([100.5, 102])) == pytest.approx([0, 1], abs=0.1)
    assert not hearing.at(np.array([99.0, 105.0])).any()


@pytest.mark.parametrize("semitones", [-3, 2])
def test_a_change_of_note_at_one_level_is_an_onset_and_a_glide_its_way(semitones):
    times_s = np.arange(4 * SAMPLE_RATE_HZ) / SAMPLE_RATE_HZ
    turns = np.cumsum(440 * 2 ** (semitones / 12 * (times_s > 2.5))) / SAMPLE_RATE_HZ
    hearing = hear(sum(np.sin(2 * np.pi * k * turns) / k for k in range(1, 7)))
    middle = hearing.at(inner_s := np.arange(0.5, 3.5, 0.005))
    assert inner_s[middle[:, ONSET].argmax()] == pytest.approx(2.5, abs=0.015)
    assert inner_s[(semitones * middle[:, GLIDE]).argmax()] == pytest.approx(2.5, abs=0.015)


@pytest.mark.parametrize(("gain", "block_samples"), [(0.003, 16_000), (1, 333), (3, 50_001)])
def test_neither_gain_nor_block_size_matters(gain, block_samples):
    assert hear(gain * burst(1), block_samples).series == pytest.approx(hear(burst(1)).series, abs=0.01)


def test_speech_is_likely_a_voice_and_steady_noise_is_not(scene_file, small_scene):
    assert listen(engine.open_clip(scene_file(small_scene("talker"))), 25, ignore).voice_odds(0, 6) > 2
    assert hear(burst(1)).voice_odds(0, 4) < 0.5


def test_neither_blows_nor_a_voice_pitched_like_a_bird_is_likely_one(small_scene, scene_file):
    drum, voice = (engine.open_clip(scene_file(small_scene(kind))).sound() for kind in ("drummer", "talker"))
    assert hear(drum).voice_odds(0, 6) < 1
    assert (
        hear(voice * np.sin(2 * np.pi * 4500 / SAMPLE_RATE_HZ * np.arange(len(voice)))).voice_odds(0, 6) < 1
    )
