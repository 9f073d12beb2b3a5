from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.evaluation import Outline, Prediction, reference_from_masks
from engine.progress import ignore
from engine.results import MapSequence
from engine.server import HostSettings
from engine.server.presentation import Panel, PlayerSettings, Presentation
from engine.server.publishing import publish, published
from engine.server.shares import Shares
from engine.server.workspaces import Workspaces
from engine.sources.edits import Speaker
from engine.storage.work import Analysis, Work, part_of
from engine.strokes import Stroke
from tests.media.slate import VARIANTS, ffmpeg, lateness_ms, number_on, write_slate
from tests.storage.samples import sample_location

TIMES_S = (0.2, 1.4, 3.6)
PLAYED = ["preview.mp4", "layer.json", "layer.maps"]


@pytest.fixture
def slate(tmp_path):
    return write_slate(tmp_path / "slate.mp4")


@pytest.fixture
def share(tmp_path):
    """Publishes a clip that has a stroke, an outline and a reference at each of `TIMES_S`."""
    settings, outputs = HostSettings(data_dir=tmp_path / "data"), tmp_path / "outputs"
    (outputs / "download").mkdir(parents=True)
    for name in (*PLAYED, "earlier.mp4", "download/repaired.mp4"):
        (outputs / name).touch()
    player = PlayerSettings(
        video=PLAYED[0], start_s=1, duration_s=2, fps=25, aspect=1, panels=(Panel(layer="layer"),)
    )
    strokes = tuple(Stroke(time=time_s, label="source", points=((0.5, 0.5),)) for time_s in TIMES_S)
    outlines = tuple(Outline.box(time_s, 0, 0, 1, 1) for time_s in TIMES_S)
    reference = reference_from_masks(TIMES_S, [np.full((9, 16), k) for k in (1, 2, 3)], origin="masks")
    drawn = {"strokes": strokes, "outlines": outlines, "regions": outlines, "reference": reference}
    speakers = (Speaker("Ann", ((0.5, 1.5),)), Speaker("Elsewhere", ((3.2, 3.6),)))
    drawn["prediction"] = Prediction("model", reference.masks, speakers)

    def shared(clip, *results):
        analyses = tuple(Analysis("locate", "synchrony", {}, result) for result in results)
        work = Work.of(clip, analyses=analyses, way="paper", names={1: "Drum", 2: "Elsewhere"}, **drawn)
        shown, maker = Presentation(headline="Found.", player=player), Workspaces(settings).open()
        own_sound = replace(clip, sound_delay_s=0)
        return Shares(settings).open(publish(maker, shown, outputs, own_sound, work, ignore).token)

    return shared


def test_a_shared_range_holds_only_its_own_frames_sound_and_outputs(share, slate):
    project = share(engine.open_clip(slate, start_s=1, end_s=3, sound_delay_s=0.2))
    files = {path.name for path in project.folder.rglob("*") if path.is_file()}
    assert files == {*PLAYED, "shared.json", "slate.mp4", "work.soundsight"}
    assert published(project).headline == "Found."
    whole = engine.open_clip(project.video)
    assert [number_on(frame) for _, frame in whole.frames()] == list(range(25, 75))
    assert lateness_ms(whole.sound(), 1, 2) == pytest.approx(0, abs=1)  # the test shift is not baked in
    assert (part_of(project.work().clip), project.work().clip.sound_delay_s) == (part_of(whole), 0.2)


def test_the_work_on_a_range_moves_to_the_excerpts_clock_and_the_rest_stays_behind(share, slate):
    location = sample_location()
    masks = MapSequence.of(1 + location.heat.times_s, location.heat)
    source = replace(location.sources[0], masks=masks, spans_s=((1.0, 1.125),))
    offset = replace(location.offset, pieces=(replace(location.offset.pieces[0], start_s=1, end_s=3),))
    loudness = replace(location.loudness, times_s=masks.times_s)
    location = replace(location, heat=masks, sources=(source,), offset=offset, loudness=loudness)
    project = share(engine.open_clip(slate, start_s=1, end_s=3), location)

    work = project.work()
    assert (work.way, work.names) == ("paper", {1: "Drum"})
    drawn_s = [*(each.time for each in work.strokes), *(o.time_s for o in work.outlines + work.regions)]
    assert [*drawn_s, *work.reference.masks.times_s] == pytest.approx([0.4] * 4)
    assert work.reference.masks[0].max() == 2
    assert (len(work.prediction.maps), work.prediction.speakers) == (1, (Speaker("Ann", ((0, 0.5),)),))
    moved = work.latest().result
    for times_s in (moved.heat.times_s, moved.sources[0].times_s, moved.loudness.times_s):
        assert times_s == pytest.approx(np.arange(5) / 25)
    assert moved.sources[0].spans_s == ((0, 0.125),)
    assert (moved.offset.pieces[0].start_s, moved.loudness.level.min()) == (0, 1)


def test_only_the_chosen_sound_track_is_shared(share, slate, tmp_path):
    both = "-f lavfi -i sine=d=4 -i {} -map 1:v -map 0:a -map 1:a -c:v copy"
    clip = engine.open_clip(ffmpeg(slate, tmp_path / "dubbed.mkv", both), sound_track=1)
    shared = engine.open_clip(share(clip).video)
    assert (shared.name, len(shared.sound_tracks)) == ("dubbed.mp4", 1)
    assert lateness_ms(shared.sound(), 0, 2) == pytest.approx(lateness_ms(clip.sound(), 0, 2), abs=5)


@pytest.mark.parametrize(
    ("name", "how"),
    [
        *((name, VARIANTS[name]) for name in ("plain.mp4", "ten-bit.mov", "lossless.mkv", "browser.webm")),
        ("upright.mov", "-c copy -metadata:s:v rotate=90"),
    ],
)
def test_a_whole_file_is_shared_as_it_plays_but_without_its_tags(share, slate, tmp_path, name, how):
    tags = "-metadata location=+48.8584+002.2945/ -metadata title=Kitchen -metadata:s:v title=Kitchen"
    original = engine.open_clip(ffmpeg(slate, tmp_path / name, f"{how} {tags}"))
    project = share(original)
    assert b"Kitchen" in original.path.read_bytes()
    assert not any(tag in project.video.read_bytes() for tag in (b"Kitchen", b"48.8584", b"loci"))

    shared = engine.open_clip(project.video)
    assert np.abs(shared.frame_at(2.01).astype(int) - original.frame_at(2.01)).mean() < 3
    assert lateness_ms(shared.sound(), 0, 2) == pytest.approx(lateness_ms(original.sound(), 0, 2), abs=2)
    assert [stroke.time for stroke in project.work().strokes] == pytest.approx(TIMES_S, abs=0.01)
