import json
import zlib
from dataclasses import replace

import numpy as np

from engine.results import Location, MapSequence, Source
from engine.server.layers import content_key, write_layer


def random_location(seed):
    rng, times_s = np.random.default_rng(seed), 2 + np.arange(7) / 25
    heat, masks = (MapSequence.of(times_s, rng.integers(0, 256, (7, *shape))) for shape in ((4, 6), (8, 12)))
    boxes = rng.random((7, 4))
    boxes[3] = np.nan
    return Location("synchrony", heat, (Source(1, "Source 1", masks, boxes, rng.random(7), ((2.0, 2.1),)),))


def test_any_map_can_be_read_alone_from_its_byte_range(tmp_path):
    location = random_location(0)
    write_layer(location, tmp_path, "layer")
    index, packed = json.loads((tmp_path / "layer.json").read_text()), (tmp_path / "layer.maps").read_bytes()
    (source,) = index["sources"]
    for part, maps in ((index["heat"], location.heat), (source["masks"], location.sources[0].masks)):
        for k, expected in enumerate(maps):
            assert zlib.decompress(packed[part["bounds"][k] : part["bounds"][k + 1]]) == expected.tobytes()
    assert [box is None for box in source["boxes"]] == [k == 3 for k in range(7)]


def test_results_are_named_by_what_they_show():
    one, other = random_location(0), random_location(1)
    assert content_key(one) == content_key(random_location(0))
    assert content_key(one) != content_key(replace(one, sources=other.sources))
    assert content_key(one) != content_key(replace(one, heat=other.heat))
