import dataclasses
import io
import json
from zipfile import ZipFile

import numpy as np
import pytest

from engine.results import Location
from engine.storage.codec import DAMAGE, DOCUMENT, read_value, write_value
from tests.storage.samples import sample_location


def members_of(value):
    with ZipFile(io.BytesIO(), "w") as archive:
        write_value(archive, value)
        return {name: archive.read(name) for name in archive.namelist()}


def read_back(members):
    with ZipFile(io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        return read_value(archive, Location)


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=True)
    return buffer.getvalue()


@pytest.mark.parametrize("seed", range(4))
def test_a_result_comes_back_as_it_was(seed):
    location = sample_location(seed, frames=1 + 3 * seed)
    copy = read_back(members_of(location))
    np.testing.assert_equal(dataclasses.asdict(copy), dataclasses.asdict(location))
    assert copy.sources[0].boxes.dtype == np.float32
    assert copy.sources[0].boxes.flags.writeable
    assert copy.offset.confident is True


def test_a_pickled_array_is_refused():
    members = members_of(sample_location())
    members["arrays/0.npy"] = npy(np.array([print] * 5, object))
    with pytest.raises(ValueError, match="does not hold numbers"):
        read_back(members)


def test_an_array_that_claims_terabytes_takes_no_memory():
    members, buffer = members_of(sample_location()), io.BytesIO()
    np.lib.format.write_array_header_1_0(buffer, {"descr": "<f8", "fortran_order": False, "shape": (10**13,)})
    members["arrays/0.npy"] = buffer.getvalue()
    with pytest.raises(ValueError, match="reshape"):
        read_back(members)


@pytest.mark.parametrize(
    "change",
    [{"heat": "hot"}, {"method": 3}, {"sources": [{"id": 1}]}, {"loudness": {"level": {"$array": "none"}}}],
)
def test_a_value_of_the_wrong_type_is_refused(change):
    members = members_of(sample_location())
    members[DOCUMENT] = json.dumps(json.loads(members[DOCUMENT]) | change)
    with pytest.raises(DAMAGE):
        read_back(members)
