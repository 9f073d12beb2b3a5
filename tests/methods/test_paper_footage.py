"""What every published method does with a clip that gives it nothing to work on, and when it is cancelled."""

import numpy as np
import pytest

from engine.errors import AnalysisError, Cancelled, LimitError, SoundsightError
from engine.media import open_clip
from engine.media.encode import write_video
from engine.methods.paper_footage import PaperFootage
from engine.methods.registry import METHODS
from engine.progress import ignore
from engine.render.diagnostics import how_it_works

PUBLISHED = [method for method in METHODS if method.name != "synchrony"]
every_method = pytest.mark.parametrize("method", PUBLISHED, ids=lambda method: f"{method.task}-{method.name}")
only_listeners = pytest.mark.parametrize(
    "method", [method for method in PUBLISHED if method.name != "motion"], ids=lambda m: f"{m.task}-{m.name}"
)


def run(method, clip, progress=ignore):
    fewer = {"iterations": 1, "starts": 1} if method.name == "appearance" else {}
    return method.run(clip, method.settings({"picture_pixels": 90 * 60, **fewer}), progress)


def made(path, *, moving=True, loud=slice(None), seconds=3.2, size=(96, 64)):
    random = np.random.default_rng(0)
    picture = np.kron(random.integers(0, 255, (size[1] // 8, size[0] // 8, 3)), np.ones((8, 8, 1))).astype(
        np.uint8
    )
    count = round(25 * seconds)
    frames = (np.roll(picture, random.integers(3) * moving, axis=1) for _ in range(count))
    sound = np.zeros(count * 1920, np.float32)
    sound[loud] = random.uniform(-0.3, 0.3, len(sound))[loud]
    return open_clip(write_video(path, zip(np.arange(count) / 25, frames, strict=True), [sound], fps=25))


@every_method
def test_a_still_picture_is_refused(method, tmp_path):
    with pytest.raises(AnalysisError, match=r"Nothing moves in still\.mp4"):
        run(method, made(tmp_path / "still.mp4", moving=False))


@only_listeners
def test_silence_is_refused(method, tmp_path):
    with pytest.raises(SoundsightError, match="silent"):
        run(method, made(tmp_path / "quiet.mp4", loud=slice(0)))


@only_listeners
def test_too_few_frames_are_refused(method, tmp_path):
    with pytest.raises(AnalysisError, match="too short for this method: it gives 30 frames"):
        run(method, made(tmp_path / "short.mp4", seconds=1.2))


@every_method
def test_a_thin_and_mostly_silent_clip_gives_finite_numbers_and_steady_progress(method, tmp_path):
    updates = []
    answer = run(
        method, made(tmp_path / "odd.mp4", loud=slice(60_000, 70_000), size=(16, 400)), updates.append
    )
    shares = [update.share for update in updates]
    assert shares == sorted(shares)
    assert 0 <= shares[0] < 0.2 < 0.4 < shares[-1] <= 1
    if method.task == "sync":
        assert np.isfinite(answer.curve).all()
        assert not answer.confident
    else:
        assert all(np.isfinite(array).all() for array in vars(answer.diagnostics).values())
        assert answer.found
        assert f"{method.name} always reports a source" in answer.notes[0]
        assert np.asarray(answer.heat).max() > 250
        panels = how_it_works(answer)
        assert panels
        assert all((panel.figure is None) != (panel.picture is None) for panel in panels)


@every_method
def test_it_can_be_cancelled(method, tmp_path):
    def cancel(update):
        if update.share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        run(method, made(tmp_path / "clip.mp4"), cancel)


def test_a_larger_picture_shortens_the_longest_clip(tmp_path):
    with pytest.raises(LimitError, match="at most 23 s"):
        PaperFootage(made(tmp_path / "long.mp4", seconds=24, size=(16, 16)), (320, 240), 25).held(
            ignore, fewest=1
        )
