"""Fine masks on every frame against SAM 2.1's own video tracker, both from the same mask on the first frame.

Usage: python -m benchmarks.masks_tracker VIDEO START_S END_S FIRST_MASK.png [--keep FOLDER]

The tracker takes seconds for each frame. With --keep, its masks and its time are kept for later runs.
"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from transformers import Sam2VideoInferenceSession, Sam2VideoModel

import engine
from engine.media import Clip
from engine.models import SAM, find
from engine.results import LazyMasks, Location, MapSequence, Source
from engine.segment.choice import choose_segmenter
from engine.segment.geometry import box_of, hard, overlap, signed_distance, size_of, soft
from engine.segment.networks import normalized
from engine.segment.segmenter import ReferenceFrame
from engine.segment.source_masks import MaskContext
from engine.segment.tracker import track
from engine.storage.cache import NO_CACHE, use_cache

SIDE_PX = 1024


@torch.inference_mode()
def tracked_by_sam(clip: Clip, first: np.ndarray) -> tuple[np.ndarray, float]:
    """Its masks, and the processor time that they took once the model was loaded."""
    model = Sam2VideoModel.from_pretrained(find(SAM).folder).eval()
    started_s = time.process_time()
    video = torch.cat([normalized(rgb, (SIDE_PX, SIDE_PX)) for _, rgb in clip.frames()])
    session = Sam2VideoInferenceSession(video, clip.height, clip.width, dtype=torch.float32)
    prompt = hard(first * np.uint8(255), (SIDE_PX, SIDE_PX))
    session.add_mask_inputs(session.obj_id_to_idx(1), 0, torch.from_numpy(prompt).float()[None, None])
    session.obj_with_new_inputs = [1]
    logits = (model(session, frame_idx=index).pred_masks.squeeze().numpy() for index in range(len(video)))
    masks = np.array([cv2.resize(each, size_of(first)) > 0 for each in logits])
    return masks, time.process_time() - started_s


def propagated(clip: Clip, first: np.ndarray) -> tuple[np.ndarray, float]:
    """As a stroke's mask is: the object's box is followed, and then key frames are segmented."""
    choose_segmenter("fine").load()
    started_s, times_s = time.process_time(), clip.frame_times()
    pinned = MapSequence.of(times_s[:1], [soft(signed_distance(first))])
    small = MaskContext(clip, times_s, (), choose_segmenter("rough"), lambda _, compute: compute())
    reference = ReferenceFrame(small.frame(0), hard(pinned[0], small.size_px))
    boxes = np.array([box_of(first), *track(small.reader, reference, 0, len(times_s) - 1, find_cuts=False)])
    source = Source(1, "", LazyMasks(times_s, pinned), boxes, np.ones(len(times_s)), ())
    with use_cache(NO_CACHE):
        (source,) = engine.with_masks(clip, Location("", pinned, (source,)), "fine").sources
    masks = np.array([source.mask_at(time_s, size_of(first)) for time_s in times_s])
    return masks, time.process_time() - started_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("start_s", type=float)
    parser.add_argument("end_s", type=float)
    parser.add_argument("mask", type=Path, help="white on the object, at the video's size")
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    clip = engine.open_clip(arguments.video, start_s=arguments.start_s, end_s=arguments.end_s)
    first = cv2.imread(str(arguments.mask), cv2.IMREAD_GRAYSCALE) == 255
    kept = arguments.keep and arguments.keep / f"{clip.path.stem}-{clip.start_s:.2f}-{clip.end_s:.2f}.npz"
    theirs, their_s = np.load(kept).values() if kept and kept.exists() else tracked_by_sam(clip, first)
    if kept:
        np.savez_compressed(kept, theirs, their_s)
    ours, our_s = propagated(clip, first)
    overlaps = list(map(overlap, theirs[1:], ours[1:]))
    print(
        f"{clip.name}, {len(ours)} frames: IoU {np.mean(overlaps):.3f}, at worst {min(overlaps):.3f}; "
        f"{our_s:.1f} s of processor time against {their_s:.0f} s, or 1/{their_s / our_s:.0f}"
    )


if __name__ == "__main__":
    main()
