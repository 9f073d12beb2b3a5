"""Fine masks against labelled frames and a chroma key, and what a click and a long clip cost.

Usage: python -m benchmarks.masks objects BENCH_FOLDER [--click] [--only WORD ...] [--sheets FOLDER]
       python -m benchmarks.masks keyed VIDEO [--sheets FOLDER]    a talker before a blue or green screen
       python -m benchmarks.masks click VIDEO
       python -m benchmarks.masks memory MINUTES
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from skimage import data

import engine
from engine.calls.correct import correct_frame, prepare_frame
from engine.media import Clip
from engine.render.overlay import OverlayStyle, draw_overlay
from engine.results import LazyMasks, Location, MapSequence, Source
from engine.scenes import Scene
from engine.segment.choice import choose_segmenter
from engine.segment.correction import clock_of
from engine.segment.geometry import overlap, size_of
from engine.storage.cache import NO_CACHE, use_cache

SOURCE, EITHER, USABLE = 255, 128, 0.7


def union_at(location: Location, time_s: float, size_px: tuple[int, int]) -> np.ndarray:
    masks = (source.mask_at(time_s, size_px) for source in location.sources)
    return np.any([np.zeros(size_px[::-1], bool), *masks], axis=0)


def write_sheet(clip: Clip, location: Location, times_s: Sequence[float], target: Path) -> None:
    frames = (
        draw_overlay(clip.frame_at(t, clip.size_for(320 * 180)), t, location, OverlayStyle()) for t in times_s
    )
    cv2.imwrite(str(target), np.hstack(list(frames))[..., ::-1])


def objects(folder: Path, click: bool, only: list[str], sheets: Path | None) -> None:
    """The score of the bench's objects.py, from only the masks around each labelled frame.

    Every third clip was held back from tuning.
    """
    labels = json.loads((folder / "masks/masks.json").read_text())
    entries = [each for each in json.loads((folder / "clips/clips.json").read_text()) if each["id"] in labels]
    scores: dict[tuple[str, bool], list[float]] = {}
    for number, entry in enumerate(entries):
        name, label = entry["id"], labels[entry["id"]]
        if only and not any(word in name or word == entry["group"] for word in only):
            continue
        clip, time_s = (
            engine.open_clip(folder / f"clips/{name}.mp4"),
            int(label["t"] * entry["fps"]) / entry["fps"],
        )
        truth, location = cv2.imread(str(folder / f"masks/{name}.png"), 0), engine.locate(clip)
        if click:
            stroke = engine.Stroke(time=time_s, label="source", points=[label["click"]])
            mask = cv2.resize(correct_frame(clip, [stroke], time_s, start=location), size_of(truth)) >= 128
        else:
            mask = union_at(location, time_s, size_of(truth))
        score = overlap(mask & (truth != EITHER), truth == SOURCE)
        scores.setdefault((entry["group"], number % 3 == 2), []).append(score)
        print(f"{name:32}{score:.2f}{'' if location.found else '  nothing found'}", flush=True)
        if sheets and location.found and not click:
            stage, index = location.sources[0].masks.maker, abs(clock_of(location) - time_s).argmin()
            times_s = clock_of(location)[[chunk for chunk in stage.chunks if index in chunk][-1]]
            write_sheet(
                clip, location, np.quantile(times_s, [0, 0.2, 0.4, 0.6, 0.85]), sheets / f"{name}.png"
            )
    for (group, is_held), each in sorted(scores.items()):
        usable = np.mean(np.array(each) >= USABLE)
        name = f"{group}, {'held back' if is_held else 'tuned on'}"
        print(f"{name:20}n={len(each):<3}IoU {np.mean(each):.3f}  usable {usable:.2f}")


def keyed(video: Path, sheets: Path | None) -> None:
    """The first four seconds, over a picture that drifts. The key is by the chroma of the upper corners."""
    clip = engine.open_clip(video, end_s=4)
    size_px, keys, frames = (clip.width, clip.height), [], []
    backdrop = cv2.resize(data.coffee(), (clip.width + 200, clip.height))
    for number, (_, rgb) in enumerate(clip.frames()):
        chroma = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV)[..., 1:] - 128.0
        screen = np.median(chroma[:8, [*range(8), *range(-8, 0)]], axis=(0, 1))
        keys.append(cv2.medianBlur(np.uint8(chroma @ screen < 0.5 * screen @ screen), 5) > 0)
        frames.append(np.where(keys[-1][..., None], rgb, backdrop[:, number : number + clip.width]))
    with tempfile.TemporaryDirectory() as folder:
        raw = f"-f rawvideo -pix_fmt rgb24 -s {clip.width}x{clip.height} -r {clip.fps} -i -".split()
        coding = ["-map", "0:v", "-map", "1:a", "-shortest", "-crf", "18", "-pix_fmt", "yuv420p"]
        words = ["ffmpeg", "-v", "error", *raw, "-i", video, *coding, target := Path(folder, "keyed.mp4")]
        subprocess.run(words, input=np.array(frames).tobytes(), check=True)
        composite = engine.open_clip(target)
        location, times_s = engine.locate(composite), composite.frame_times()
        overlaps = [
            overlap(union_at(location, t, size_px), key) for t, key in zip(times_s, keys, strict=False)
        ]
        if sheets:
            write_sheet(
                composite, location, np.quantile(times_s, [0, 0.2, 0.4, 0.6, 0.85]), sheets / "keyed.png"
            )
    print(f"{len(overlaps)} frames: IoU {np.mean(overlaps):.3f}, at worst {min(overlaps):.3f}")


def click(video: Path) -> None:
    """What the Correct page's worker does for a click, once the models are loaded."""
    clip = engine.open_clip(video)
    start = engine.locate(clip)
    choose_segmenter("fine").load()
    prepare_frame(clip, clock_of(start), 1.0)
    for name, time_s in (("a frame that is ready", 1.0), ("any frame", 2.0)):
        started = time.perf_counter(), time.process_time()
        with use_cache(NO_CACHE):
            stroke = engine.Stroke(time=time_s, label="source", points=[(0.5, 0.5)])
            correct_frame(clip, [stroke], time_s, start=start)
        wall_s, processor_s = np.subtract((time.perf_counter(), time.process_time()), started)
        print(f"A click on {name}: {wall_s:.2f} s, and {processor_s:.2f} s of processor time")


def memory(minutes: int) -> None:
    """The peak while the masks of 1080p are read at its start, in its middle and at its end."""
    scene = Scene("talker", duration_s=2, size_px=(1920, 1080))
    with tempfile.TemporaryDirectory() as folder, use_cache(NO_CACHE):
        short, long = scene.write(Path(folder, "short.mp4")), Path(folder, "long.mp4")
        loops = ["-stream_loop", str(30 * minutes - 1), "-i", short, "-c", "copy", long]
        subprocess.run(["ffmpeg", "-v", "error", *loops], check=True)
        boxes = np.tile([scene.boxes_at(time_s)[0] for time_s in scene.times_s], (30 * minutes, 1))
        times_s = np.arange(len(boxes)) / scene.fps
        source = Source(1, "", LazyMasks(times_s), boxes, np.ones(len(boxes)), (), kind="face")
        heat = MapSequence.of(times_s[:1], [np.zeros((1, 1))])
        (source,) = engine.with_masks(long, Location("", heat, (source,)), "fine").sources
        for time_s in np.quantile(times_s, [0, 0.5, 1]):
            source.mask_at(time_s)
    print(f"{minutes} minutes: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["objects", "keyed", "click", "memory"])
    parser.add_argument("subject")
    parser.add_argument("--click", action="store_true")
    parser.add_argument("--only", nargs="*", default=[], help="groups, or parts of clips' names")
    parser.add_argument("--sheets", type=Path, help="a folder for contact sheets")
    given = parser.parse_args()
    match given.measure:
        case "objects":
            objects(Path(given.subject), given.click, given.only, given.sheets)
        case "keyed":
            keyed(Path(given.subject), given.sheets)
        case "click":
            click(Path(given.subject))
        case "memory":
            memory(int(given.subject))


if __name__ == "__main__":
    main()
