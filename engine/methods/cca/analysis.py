"""Localization: the worms that weigh most in a canonical pair are a source."""

from __future__ import annotations

import numpy as np

from engine.errors import AnalysisError
from engine.media import Clip
from engine.methods.cca.canonical import canonical_pairs
from engine.methods.cca.features import fewest_frames, measure
from engine.methods.cca.settings import CcaSettings
from engine.methods.paper_footage import PaperFootage
from engine.methods.paper_maps import paper_location, smoothed, source_from_heat, to_heat
from engine.parallel import one_blas_thread
from engine.progress import Progress, Update, between
from engine.results import Location, MapSequence
from engine.results.diagnostics import CcaDiagnostics


@one_blas_thread
def locate(clip: Clip, settings: CcaSettings, progress: Progress) -> Location:
    """The paper's answer. It has no test against chance, so it always names a source."""
    footage = PaperFootage.of(clip, settings.picture_pixels)
    features = measure(footage, settings, between(progress, 0, 0.95), fewest=fewest_frames(settings))
    progress(Update(0.95, "Correlating"))
    pairs, count = canonical_pairs(features.visual, features.audio), settings.sources
    if len(pairs.correlations) < count:
        raise AnalysisError(f"The motion or the sound of {clip.name} varies too little to correlate the two.")
    weights = np.abs(pairs.visual_weights[:count])
    weights /= weights.max(axis=1, keepdims=True)
    heats = []
    for passes in weights > settings.weight_threshold:
        chosen = np.isin(np.arange(settings.worms), features.series_worms[passes])
        maps = (chosen[worms] for worms in features.worms)
        heats.append(to_heat(footage.times_s(), smoothed(maps, settings.sigma_frames, settings.sigma_px)))
    sources = tuple(
        source_from_heat(heat, id=id, threshold=settings.mask_threshold) for id, heat in enumerate(heats, 1)
    )
    diagnostics = CcaDiagnostics(
        **features.example._asdict(),
        worms=features.worms[features.example_index],
        picture_time_s=clip.start_s + features.example_index / footage.rate_hz,
        series_worms=features.series_worms,
        series_accelerates=features.series_accelerates,
        weights=weights,
        weight_threshold=settings.weight_threshold,
        correlations=pairs.correlations[:count],
        visual_variates=pairs.visual_variates[:count].astype(np.float32),
        audio_variates=pairs.audio_variates[:count].astype(np.float32),
    )
    heat = MapSequence.of(heats[0].times_s, map(np.maximum, heats[0], heats[-1]))
    return paper_location("cca", clip, heat, sources, diagnostics)
