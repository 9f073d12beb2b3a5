import numpy as np
import pytest

from engine.audio.spectra import mfccs, periodograms


def test_mfccs_are_librosas():
    import librosa

    random = np.random.default_rng(0)
    sound = (random.standard_normal(16_000) * np.linspace(0, 1, 16_000) ** 3).astype(np.float32)
    framing = {"n_fft": 1280, "hop_length": 640, "window": "hamming"}
    expected = librosa.feature.mfcc(y=sound, sr=16_000, n_mfcc=10, n_mels=40, **framing).T
    assert mfccs(sound, 25, 26, coefficients=10) == pytest.approx(expected, abs=0.01)


def test_windows_stay_on_their_frames_when_the_hop_is_no_whole_number():
    rate_hz, sound = 30_000 / 1001, np.zeros(60 * 16_000, np.float32)
    sound[round(1790 / rate_hz * 16_000)] = 1
    power = periodograms(sound, rate_hz, 1798)[:, 0]
    assert power.argmax() == 1790
    assert power[1790] == pytest.approx(1)
