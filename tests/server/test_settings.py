import pytest

from engine.errors import InputError
from engine.server import HostSettings


def test_limits_are_public_unless_told_otherwise(monkeypatch):
    assert HostSettings().limits.max_length_s == 600
    monkeypatch.setenv("SOUNDSIGHT_LOCAL", "True")
    monkeypatch.setenv("SOUNDSIGHT_KEEP_HOURS", "1")
    local = HostSettings()
    assert local.limits.max_length_s > 3600
    assert local.limits.max_pixels >= 8192 * 4320
    assert local.keep_hours == 1


@pytest.mark.parametrize("name", ["SOUNDSIGHT_WORKERS", "SOUNDSIGHT_LOCAL"])
def test_a_bad_value_is_named(monkeypatch, name):
    monkeypatch.setenv(name, "plenty")
    with pytest.raises(InputError, match=name):
        HostSettings()
