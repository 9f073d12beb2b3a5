from dataclasses import replace

import numpy as np
import pytest

from engine.results import Face
from engine.results.clock import shifted
from tests.storage.samples import sample_location


def test_every_time_moves_and_nothing_else_does():
    location = sample_location()
    location = replace(
        location,
        sources=(replace(location.sources[0], events_s=((0.0, 0.05),)),),
        offset=replace(location.offset, evidence_s=((0.0, 0.1),)),
        off_screen_s=((0.125, 0.25),),
        silent_faces=(Face(np.array([0.0]), np.zeros((1, 4))),),
        cuts_s=(0.08,),
        seconds=2.0,
    )
    moved = shifted(location, 10)
    source, offset = moved.sources[0], moved.offset
    starts_s = [
        source.spans_s[0][0],
        source.events_s[0][0],
        offset.evidence_s[0][0],
        offset.pieces[0].start_s,
    ]
    starts_s += [each.times_s[0] for each in (source, moved.heat, moved.loudness, *moved.silent_faces)]
    assert starts_s == [10] * 8
    assert (moved.off_screen_s, moved.cuts_s) == (((10.125, 10.25),), pytest.approx((10.08,)))
    assert (moved.seconds, offset.offset_ms, moved.heat.packed) == (2, 120, location.heat.packed)
