"""Truncated and bit-flipped copies of every kind of input, each tried under a cap on memory and time."""

import io
import subprocess
from functools import partial
from zipfile import ZipFile, is_zipfile

import numpy as np

import engine
from engine.errors import SoundsightError
from engine.evaluation import read_prediction, read_reference, score
from engine.render.overlay import VIEWS, OverlayStyle, draw_overlay
from engine.scenes import Scene
from engine.storage.cache import NO_CACHE, use_cache
from engine.storage.saved import unpack_video
from engine.strokes import read_strokes, stroke_mask
from engine.workers import Pool, WorkerRules
from tests.examples import write_masks, write_strokes

RULES = WorkerRules(memory_mb=1000, stall_s=60)
CONTAINERS = {
    "fast-start.mp4": "-c copy -movflags faststart",
    "index-last.mov": "-c copy",
    "copy.mkv": "-c copy",
    "copy.ts": "-c copy",
    "old.avi": "-c:v mpeg4 -c:a pcm_s16le -ar 8000",
    "browser.webm": "-c:v libvpx -deadline realtime -c:a libopus",
}


def make_originals(folder):
    """The sound clip that they all belong to, and the whole files of each kind."""
    scene = Scene("ball", duration_s=3.0, size_px=(160, 90))
    video = scene.write(folder / "clip.mp4")
    for name, options in CONTAINERS.items():
        subprocess.run(["ffmpeg", "-v", "error", "-i", video, *options.split(), folder / name], check=True)
    clip, strokes = engine.open_clip(video), write_strokes(folder / "strokes.json")
    masks = write_masks(scene, folder / "masks")
    analysis = engine.Analysis("locate", "synchrony", {}, engine.locate(clip))
    fields = {
        "analyses": (analysis,),
        "strokes": read_strokes(strokes),
        "reference": read_reference(masks, clip),
    }
    saved = engine.save_work(engine.Work.of(clip, **fields), folder / "work.soundsight", video=video)
    videos = [folder / name for name in CONTAINERS]
    others = {"saved work": [saved], "strokes": [strokes], "masks": [masks]}
    return video, {"video": videos, **others, "predictions": _write_predictions(folder)}


def _write_predictions(folder):
    arrays, table, turns = paths = [folder / name for name in ("heat.npz", "boxes.csv", "turns.rttm")]
    np.savez(arrays, times=[0.5, 1.0], heat=np.random.default_rng(0).random((2, 9, 16)))
    table.write_text("video,time,sounding,x,y,w,h\nclip,0.5,1,8,9,40,50\nclip,1,0,8,9,40,50\nb,2,1,0,0,1,1\n")
    turns.write_text("".join(f"SPEAKER clip 1 {k}.25 1.5 <NA> <NA> p{k} <NA> <NA>\n" for k in range(2)))
    return paths


def damaged(content, random):
    """Cut short, or with a few bits flipped, most often near an end, where the headers are."""
    if is_zipfile(io.BytesIO(content)) and random.random() < 0.5:
        return _damaged_inside(content, random)
    if random.random() < 0.3:
        return content[: random.integers(len(content))]
    flipped = np.frombuffer(content, np.uint8).copy()
    places = (random.beta(0.25, 0.4, random.choice([1, 3, 30])) * (len(content) - 1)).astype(int)
    flipped[places] ^= np.uint8(1) << random.integers(0, 8, len(places), np.uint8)
    return flipped.tobytes()


def _damaged_inside(content, random):
    """With right checksums around the damage, so that it gets past the zip reader."""
    copy = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as source, ZipFile(copy, "w") as archive:
        victim = random.choice(source.namelist())
        for member in source.infolist():
            data = source.read(member)
            archive.writestr(member, damaged(data, random) if member.filename == victim else data)
    return copy.getvalue()


def use(kind, path, video, progress):
    """Runs in a worker. Raises nothing for a clear error, so whatever the pool raises is a fault."""
    clip = engine.open_clip(video)
    try:
        if kind == "video":
            with use_cache(NO_CACHE):
                engine.locate(path, progress=progress)
        elif kind == "strokes":
            for stroke in read_strokes(path):
                stroke_mask(stroke, (clip.width, clip.height))
        elif kind == "masks":
            score(read_reference(path, clip), engine.locate(clip))
        elif kind == "predictions":
            score(read_reference(path, clip), read_prediction(path, clip), clip=clip)
        else:
            work = engine.open_work(path)
            unpack_video(path, path.with_suffix(".mp4"))
            location = work.latest().result if work.analyses else engine.locate(clip)
            for view in VIEWS:
                draw_overlay(work.open_clip(video).frame_at(1.0), 1.0, location, OverlayStyle(view))
            if work.reference:
                score(work.reference, location)
    except SoundsightError:
        return "clear error"
    return "result"


def try_copies(kind, originals, video, folder, count, seed=0, workers=1):
    """Each damaged copy's path with "result", "clear error", or what went wrong."""
    random, jobs = np.random.default_rng(seed), {}
    pool = Pool(workers, RULES, queue_length=count, owner_jobs=count)
    try:
        for index in range(count):
            original = originals[index % len(originals)]
            path = folder / f"damaged-{index}-{original.name}"
            path.write_bytes(damaged(original.read_bytes(), random))
            jobs[path] = pool.submit(kind, partial(use, kind, path, video))
        return {path: _outcome_of(job) for path, job in jobs.items()}
    finally:
        pool.close()


def _outcome_of(job):
    try:
        return job.result()
    except SoundsightError as fault:
        return str(fault)
