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


@pytest.mark.parametrize("name", ["SOUNDSIGHT_WORKERS", "SOUNDSIGHT_LOCAL", "SOUNDSIGHT_MEMORY_MB"])
def test_a_bad_value_is_named(monkeypatch, name):
    monkeypatch.setenv(name, "plenty")
    with pytest.raises(InputError, match=name):
        HostSettings()


@pytest.mark.parametrize(("limit", "workers", "job_mb"), [("1000000000", 1, 600), ("2700000000", 2, 1150)])
def test_a_public_server_fits_its_container(monkeypatch, tmp_path, limit, workers, job_mb):
    (tmp_path / "none").write_text("max\n")
    (tmp_path / "limit").write_text(f"{limit}\n")
    monkeypatch.setattr(
        "engine.server.settings._CGROUP_LIMITS", [tmp_path / n for n in ("none", "limit", "gone")]
    )
    assert (HostSettings().workers, HostSettings().job_memory_mb) == (workers, job_mb)


def test_memory_is_divided_among_as_many_workers_as_are_asked_for():
    assert HostSettings(memory_mb=4400, workers=4).job_memory_mb == 1000
    assert HostSettings(memory_mb=16_000).job_memory_mb == 3000
