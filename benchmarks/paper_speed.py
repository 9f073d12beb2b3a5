"""Times `sparse` against handing cvxpy the whole problem, and `appearance` at its paper's size.

Usage: python -m benchmarks.paper_speed [--seed 7000]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cvxpy
import numpy as np

import engine
from engine.audio.level import frame_energy
from engine.methods.paper_footage import PaperFootage, greys
from engine.methods.registry import find_method
from engine.methods.sparse.analysis import intervals, problem
from engine.methods.sparse.pursuit import basis_pursuit
from engine.methods.sparse.settings import SparseSettings
from engine.methods.sparse.wavelets import WaveletTransform
from engine.parallel import one_blas_thread
from engine.progress import ignore
from engine.scenes import Scene


def timed(work: Callable, *arguments: object) -> tuple:
    """The result, processor seconds and wall seconds."""
    cpu_s, wall_s = time.process_time(), time.perf_counter()
    return work(*arguments), time.process_time() - cpu_s, time.perf_counter() - wall_s


def whole_problem(features: np.ndarray, target: np.ndarray) -> np.ndarray:
    weights = cvxpy.Variable(features.shape[1])
    # Centred rows sum to zero, so the last says nothing new.
    cvxpy.Problem(cvxpy.Minimize(cvxpy.norm1(weights)), [features[:-1] @ weights == target[:-1]]).solve()
    return weights.value


@one_blas_thread
def sparse_against_whole(clip: engine.Clip, pixels: int) -> None:
    settings = SparseSettings(picture_pixels=pixels)
    footage = PaperFootage.of(clip, pixels)
    frames = np.array(list(greys(footage.held(ignore, fewest=1))), np.float32)
    energy = frame_energy(clip, footage.rate_hz, len(frames))
    transform = WaveletTransform(frames.shape[1:], settings.wavelet, settings.levels)
    fast_s = whole_s = gap = 0.0
    for first, interval in intervals(frames, settings.interval_frames):
        differences = np.diff(interval, axis=0)
        posed = problem(differences, energy[first : first + len(differences)], transform, settings)
        (fast, one_s, _), (whole, other_s, _) = timed(basis_pursuit, *posed), timed(whole_problem, *posed)
        fast_s, whole_s = fast_s + one_s, whole_s + other_s
        gap = max(gap, np.abs(fast).sum() / np.abs(whole).sum() - 1)
    method_s = timed(find_method("locate", "sparse").run, clip, settings, ignore)[1]
    print(
        f"sparse, {pixels} pixels: solver {fast_s:.2f} s against {whole_s:.1f} s ({whole_s / fast_s:.0f}×); "
        f"whole method {method_s:.2f} s ({(method_s - fast_s + whole_s) / method_s:.0f}×); "
        f"‖w‖₁ at most {gap:.0e} above cvxpy's"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7000)
    scene = Scene("talker", parser.parse_args().seed, duration_s=15, size_px=(360, 240), fps=30)
    with tempfile.TemporaryDirectory() as folder:
        clip = engine.open_clip(scene.write(Path(folder) / "talker.mp4"))
        basis_pursuit(np.eye(2), np.ones(2))  # cvxpy loads its solvers on first use
        for pixels in (160 * 120, 50_000):
            sparse_against_whole(clip.between(0, 97 / 30), pixels)
        appearance = find_method("track", "appearance")
        for pixels in (180 * 120, 360 * 240):
            _, cpu_s, wall_s = timed(
                appearance.run, clip, appearance.settings({"picture_pixels": pixels}), ignore
            )
            print(f"appearance, 15 s of 360×240 at {pixels} pixels: {cpu_s:.1f} s CPU, {wall_s:.1f} s wall")


if __name__ == "__main__":
    main()
