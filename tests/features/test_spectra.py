import numpy as np
import pytest
import scipy.fft

from engine.features.spectra import mfccs, periodograms


def test_mfccs_are_librosas():
    import librosa

    random = np.random.default_rng(0)
    sound = (random.standard_normal(16_000) * np.linspace(0, 1, 16_000) ** 3).astype(np.float32)
    # librosa's own framing and its mel bands, with the two last steps that `feature.mfcc` takes.
    power = np.abs(librosa.stft(sound, n_fft=1280, hop_length=640, window="hamming")) ** 2
    level_db = librosa.power_to_db(librosa.filters.mel(sr=16_000, n_fft=1280, n_mels=40) @ power)
    expected = scipy.fft.dct(level_db, axis=0, norm="ortho")[:10].T
    assert mfccs(sound, 25, 26, coefficients=10) == pytest.approx(expected, abs=0.01)


def test_windows_stay_on_their_frames_when_the_hop_is_no_whole_number():
    rate_hz, sound = 30_000 / 1001, np.zeros(60 * 16_000, np.float32)
    sound[round(1790 / rate_hz * 16_000)] = 1
    power = periodograms(sound, rate_hz, 1798)[:, 0]
    assert power.argmax() == 1790
    assert power[1790] == pytest.approx(1)
