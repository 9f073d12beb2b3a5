"""Fits every number in `engine/scoring/calibration.json` to footage.

Usage: python -m benchmarks.fit --speech VIDEO... --other VIDEO... [--trials 2400]

The clips are short and about in sync, and each shows the source of its sound. They need no labels.
"""

import argparse
import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.stats import genpareto, trim_mean
from sklearn.cross_decomposition import PLSSVD
from sklearn.linear_model import LogisticRegression

import engine
from engine.audio.features import RATE_HZ, SAMPLE_RATE_HZ, AudioFeatures, describe_spectra, measure_spectra
from engine.models import YUNET, find
from engine.progress import ignore
from engine.scoring.calibration import FILE, calibration
from engine.scoring.evidence import searched_lags
from engine.scoring.faces import normalized_mouth, speech_context
from engine.scoring.stage import ClipEvidence
from engine.scoring.voice import voice_features
from engine.sync.fit import OffsetFit, fit_offset
from engine.sync.refine import refine_levels
from engine.vision.chunks import Chunk, extracting
from engine.vision.detection import face_detector
from engine.vision.mouths import opening

PAIRS = 3
MOUTH_RIDGE, SPEECH_RIDGE = 0.3, 0.05
OWN_LAGS_S = np.arange(-0.25, 0.35, 0.01)
CLEAR_Z = 3.5
DURATIONS_S = (3, 9, 45)
P_VALUES = (0.9, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002)
TAIL = 0.1


@dataclass(frozen=True, eq=False)
class Sample:
    """A clip's first chunk, and its sound's spectra."""

    chunk: Chunk
    spectra: np.ndarray

    @property
    def audio(self) -> AudioFeatures:
        return describe_spectra(self.spectra, self.chunk.times_s[0], self.chunk.rate_hz)


def measure(video: Path) -> Sample:
    clip = engine.open_clip(video)
    with extracting(clip, face_detector(find(YUNET).path), ignore) as chunks:
        chunk = next(chunks)
    spectra = np.concatenate(list(measure_spectra(clip.sound_blocks(SAMPLE_RATE_HZ))))
    return Sample(chunk, spectra[: round(len(chunk) / chunk.rate_hz * RATE_HZ)])


def fit_lips(samples: list[Sample]) -> dict:
    """Ridge CCA between mouths and speech. Each clip's talker and lag are chosen anew in each round."""
    clips = []
    for sample in samples:
        chunk, audio = sample.chunk, sample.audio
        faces = [face for face in chunk.faces if len(face.boxes) >= 2 * chunk.rate_hz]
        steps = [audio.steps(chunk.change_times_s[face.frames] + OWN_LAGS_S[:, None]) for face in faces]
        clips.append((speech_context(audio, np.arange(len(audio.series))), faces, steps, chunk.rate_hz))

    mouth_weights = speech_weights = None
    for _ in range(3):
        seen, heard = [], []
        for context, faces, steps, rate_hz in clips:
            best = (CLEAR_Z, None, None)
            for face, at in zip(faces, steps, strict=True):
                mouth, at = normalized_mouth(face.mouth, rate_hz), at.clip(0, len(context) - 1)
                if mouth_weights is None:  # to start with, lips open as the middle bands rise
                    u, a = opening(mouth.reshape(face.mouth.shape)), context[:, 28:33].mean(axis=1)
                else:
                    u, a = mouth @ mouth_weights[:, 0], context @ speech_weights[:, 0]
                z = a[at] @ u / (np.linalg.norm(u) * a.std() + 1e-9)
                best = max(best, (z.max(), mouth, context[at[z.argmax()]]), key=lambda each: each[0])
            if best[1] is not None:
                seen.append(best[1])
                heard.append(best[2])
        mouth_weights, speech_weights, correlations = ridge_cca(np.vstack(seen), np.vstack(heard))
    print(f"lips: {len(seen)} of {len(samples)} clips, correlations {correlations.round(2)}")
    return {"mouth_weights": mouth_weights, "speech_weights": speech_weights, "correlations": correlations}


def ridge_cca(seen: np.ndarray, heard: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    def whitening(series: np.ndarray, ridge: float) -> np.ndarray:
        values, vectors = np.linalg.eigh(np.cov(series.T))
        return vectors / np.sqrt(values + ridge * values.mean())

    left, right = whitening(seen, MOUTH_RIDGE), whitening(heard, SPEECH_RIDGE)
    pairs = PLSSVD(PAIRS, scale=False).fit(seen @ left, heard @ right)
    left, right = left @ pairs.x_weights_, right @ pairs.y_weights_
    left, right = left / (seen @ left).std(axis=0), right / (heard @ right).std(axis=0)
    return left, right, np.mean((seen @ left) * (heard @ right), axis=0)


def fit_voice(speech: list[Sample], other: list[Sample]) -> dict:
    audios = [sample.audio for sample in speech + other]
    features = [voice_features(audio, audio.start_s, audio.end_s) for audio in audios]
    is_voice = np.arange(len(audios)) < len(speech)
    model = LogisticRegression(C=10, class_weight="balanced").fit(features, is_voice)
    print(f"voice: {model.score(features, is_voice):.2f} right")
    return {"voice_weights": np.append(model.coef_, model.intercept_)}


def fits(chunks: list[Chunk], audio: AudioFeatures, kind: str) -> tuple[list, OffsetFit | None]:
    evidence = ClipEvidence(audio, searched_lags(60, audio.end_s - audio.start_s))
    for chunk in chunks:
        evidence.add(replace(chunk, **{"views" if kind == "face" else "faces": ()}))
    parts = evidence.parts[kind]
    return parts, fit_offset(parts, audio, evidence.lags, kind) if parts else None


def fit_lead(samples: list[Sample], kind: str) -> tuple[float, float]:
    """The interquartile mean of the offsets that are clear, and its robust spread."""
    offsets_s = []
    for sample in samples:
        parts, fit = fits([sample.chunk], sample.audio, kind)
        if fit and fit.evidence > 2 and fit.model.is_constant and not fit.rivals_s:
            offsets_s += refine_levels(parts, fit.model)[0].levels_s
    lead_s = float(trim_mean(offsets_s, 0.25))
    spread_s = 1.4826 * float(np.median(np.abs(np.subtract(offsets_s, lead_s))))
    print(
        f"{kind}: lead {1000 * lead_s:.0f} ms, spread {1000 * spread_s:.0f} ms, from {len(offsets_s)} clips"
    )
    return lead_s, spread_s


def mismatched(
    samples: list[Sample], duration_s: float, random: np.random.Generator
) -> tuple[list[Chunk], AudioFeatures]:
    """The pictures of some clips, cut together, with the sounds of others end to end."""
    shown, heard = np.array_split(random.permutation(len(samples)), 2)
    chunks, start_s = [], 0.0
    while start_s < 0.6 * duration_s if not chunks else start_s < duration_s - 5:
        chunk = samples[random.choice(shown)].chunk
        chunks.append(shortened(chunk, round((duration_s - start_s) * chunk.rate_hz), start_s))
        start_s += len(chunks[-1]) / chunk.rate_hz
    spectra = [samples[k].spectra for k in np.resize(heard, len(chunks) * 3)]
    # The sums of a note's partials grow with the square root of the energy.
    gains = (
        each[:, :-4].mean() ** np.append(np.ones(each.shape[1] - 4), [0.25, 0.5, 0.5, 0.5])
        for each in spectra
    )
    joined = np.vstack([each / gain for each, gain in zip(spectra, gains, strict=True)])[
        : round(start_s * RATE_HZ)
    ]
    return chunks, describe_spectra(joined.astype(np.float32), 0.0, chunks[0].rate_hz)


def shortened(chunk: Chunk, count: int, start_s: float) -> Chunk:
    faces = [
        replace(
            face,
            number=hash((face.number, start_s)),
            boxes=face.boxes[: count - face.first_frame],
            mouth=face.mouth[: count - face.first_frame],
        )
        for face in chunk.faces
        if face.first_frame < count
    ]
    views = [points.during(slice(np.searchsorted(points.frames, count))) for points in chunk.views]
    views = [points for points in views if len(points.frames) >= chunk.rate_hz]
    return replace(
        chunk,
        times_s=chunk.times_s[:count] - chunk.times_s[0] + start_s,
        faces=tuple(faces),
        views=tuple(views),
    )


def null_evidence(
    samples: list[Sample], kind: str, duration_s: float, trials: int, seed: int = 0
) -> np.ndarray:
    random = np.random.default_rng(seed)
    found = (fits(*mismatched(samples, duration_s, random), kind)[1] for _ in range(trials))
    return np.array([fit.evidence for fit in found if fit])


def fit_null(samples: list[Sample], kind: str, trials: int) -> dict:
    """Quantiles for each duration. The highest tenths share a generalized Pareto tail, each at its own scale.

    An exponential tail is too light: fitted to the rare coincidences, it overstates the usual thresholds.
    """
    drawn = [null_evidence(samples, kind, each, round(trials * min(1, 9 / each))) for each in DURATIONS_S]
    knees = [np.quantile(evidence, 1 - TAIL) for evidence in drawn]
    excesses = [evidence[evidence > knee] - knee for evidence, knee in zip(drawn, knees, strict=True)]
    shape = genpareto.fit(np.concatenate([each / np.median(each) for each in excesses]), floc=0)[0]
    quantiles, p_values = [], np.array(P_VALUES)
    for duration_s, evidence, knee, excess in zip(DURATIONS_S, drawn, knees, excesses, strict=True):
        tail = knee + genpareto(*genpareto.fit(excess, fc=shape, floc=0)).isf(p_values / TAIL)
        quantiles.append(np.where(p_values < TAIL, tail, np.quantile(evidence, 1 - p_values)))
        passed = np.mean(evidence > quantiles[-1][P_VALUES.index(0.02)])
        print(f"{kind}, {duration_s} s: {quantiles[-1].round(1)}; {passed:.1%} of {len(evidence)} pass at 2%")
    return {"durations_s": DURATIONS_S, "p_values": P_VALUES, "quantiles": quantiles}


def store(**fitted: object) -> None:
    """Later steps use what earlier ones have fitted."""
    numbers = json.loads(FILE.read_text()) | fitted
    rounded = json.loads(
        json.dumps(numbers, default=np.ndarray.tolist), parse_float=lambda text: round(float(text), 4)
    )
    FILE.write_text(
        "{\n" + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in rounded.items()) + "\n}\n"
    )
    calibration.cache_clear()


def fit_all(speech: list[Sample], other: list[Sample], trials: int) -> None:
    store(**fit_lips(speech), **fit_voice(speech, other))
    leads = {"face": fit_lead(speech, "face"), "object": fit_lead(other, "object")}
    store(leads_s={k: v[0] for k, v in leads.items()}, lead_spreads_s={k: v[1] for k, v in leads.items()})
    if trials:
        store(nulls={"face": fit_null(speech, "face", trials), "object": fit_null(other, "object", trials)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", nargs="+", type=Path, required=True)
    parser.add_argument("--other", nargs="+", type=Path, required=True)
    parser.add_argument(
        "--trials", type=int, default=2400, help="mismatched pairs for each kind and duration"
    )
    arguments = parser.parse_args()
    fit_all(list(map(measure, arguments.speech)), list(map(measure, arguments.other)), arguments.trials)


if __name__ == "__main__":
    main()
