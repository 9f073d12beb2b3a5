"""For how much of the speech does the auto-reframe hold the head of someone who is speaking?

FOLDER has conversations and their labels, talk.json: for each an `id`, `times`, and for each time the
normalized centres of its `faces` and which of them are `speaking`. Each is tried as it is, and cut into wide
shots and close-ups of a random person. Speech by someone outside the shot does not count.
"""

import argparse
import json
import tempfile
from pathlib import Path

import cv2
import numpy as np

import engine
from engine.export.frames import write_with_sound
from engine.media.encodings import FINE
from engine.progress import ignore

SHOT_S = (0.7, 4.0)
CLOSE_UP = 0.45  # of the picture's sides
HEAD = 0.03  # half of a head's width, of the uncut picture's


def cut_into_close_ups(clip, times_s, faces, target, seed):
    """The edited clip, and the normalized (x, y, side) of the original that it shows at each label's time."""
    random = np.random.default_rng(seed)
    starts_s = np.cumsum([0, *random.uniform(*SHOT_S, int(clip.end_s / SHOT_S[0]))])
    views, shown = [], -1
    for start_s in starts_s:
        shown = random.choice([each for each in range(-1, faces.shape[1]) if each != shown])
        centre = faces[np.abs(times_s - start_s).argmin(), shown]
        corner = np.clip(centre - CLOSE_UP * np.array([random.uniform(0.3, 0.7), 0.4]), 0, 1 - CLOSE_UP)
        views.append((0, 0, 1) if shown < 0 else (*corner, CLOSE_UP))

    def view_at(time_s):
        return np.array(views)[np.searchsorted(starts_s, time_s, "right") - 1]

    def edited(time_s, frame):
        x, y, side = view_at(time_s)
        height, width = frame.shape[:2]
        part = frame[int(y * height) : int((y + side) * height), int(x * width) : int((x + side) * width)]
        return time_s, cv2.resize(part, (width, height))

    frames = (edited(*timed) for timed in clip.frames())
    if not target.exists():
        write_with_sound(target, clip, frames, FINE, ignore, zero_s=0)
    times_s = clip.frame_times()[np.abs(clip.frame_times() - times_s[:, None]).argmin(axis=1)]
    return engine.open_clip(target), view_at(times_s)


def held(clip, framing, times_s, faces, speaking, views):
    """For each label with a speaker in the shot, whether a window holds a speaker's head."""
    plan, size_px = engine.plan_reframe(clip, engine.track(clip), framing), (clip.width, clip.height)
    moments = [(segment, k) for segment in plan.segments for k in range(len(segment.times_s))]
    frame_times_s = np.concatenate([segment.times_s for segment in plan.segments])
    for time_s, centres, speaks, (*corner, side) in zip(times_s, faces, speaking, views, strict=True):
        centres, reach = (centres[speaks] - corner) / side, HEAD / side
        heads_px = centres[((centres > reach) & (centres < 1 - reach)).all(axis=1)] * size_px
        if len(heads_px):
            segment, k = moments[np.abs(frame_times_s - time_s).argmin()]
            yield any(
                (
                    np.abs(heads_px - crop.corners_px[k] - crop.size_px / 2)
                    < crop.size_px / 2 - reach * clip.width
                )
                .all(axis=1)
                .any()
                for crop in segment.crops
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stack", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="keep the edited clips here")
    args = parser.parse_args()
    hits = {"uncut": [], "close-ups": []}
    with tempfile.TemporaryDirectory() as scratch:
        for number, talk in enumerate(json.loads((args.folder / "talk.json").read_text())):
            clip = engine.open_clip(args.folder / f"{talk['id']}.mp4")
            times_s, faces, speaking = (np.array(talk[name]) for name in ("times", "faces", "speaking"))
            target = (args.keep or Path(scratch)) / f"{talk['id']}-{args.seed}.mp4"
            cases = {
                "uncut": (clip, np.tile([0, 0, 1], (len(times_s), 1))),
                "close-ups": cut_into_close_ups(clip, times_s, faces, target, [args.seed, number]),
            }
            for name, (video, views) in cases.items():
                own = list(held(video, engine.Framing(stack=args.stack), times_s, faces, speaking > 0, views))
                hits[name] += own
                print(f"{talk['id']:20} {name:10} {np.mean(own):.2f} of {len(own)}", flush=True)
    for name, own in hits.items():
        print(f"{'all':20} {name:10} {np.mean(own):.3f} of {len(own)}")


if __name__ == "__main__":
    main()
