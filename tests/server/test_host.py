import numpy as np
import pytest
from PIL import Image

import engine
from engine.errors import InputError, LimitError
from engine.scenes.demos import DEMOS, Demo
from engine.server import gallery as gallery_module


def run_time_s(host, workspace, project):
    """Equal run times tell that a result came from the cache."""
    return host.submit(workspace, engine.locate, project.video).result().seconds


def test_visitors_share_the_gallerys_results_but_not_each_others(make_host, upload, tiny_video):
    host = make_host(length_s=60)
    first, second, third = (host.workspaces.open() for _ in range(3))
    own = run_time_s(host, first, upload(first))
    assert run_time_s(host, first, upload(first)) == own
    assert run_time_s(host, second, upload(second)) != own

    entry = host.gallery.add(tiny_video, title="A ball")
    ahead = entry.project.work().latest("locate").result.seconds
    assert run_time_s(host, third, third.add_copy(entry.project)) == ahead

    limits = make_host(length_s=1).settings.limits
    with pytest.raises(LimitError, match="length limit of 1 s"):
        host.submit(first, engine.open_clip, tiny_video, limits=limits).result()


def test_a_hosts_clip_is_listed_redone_for_a_new_engine_and_removed(make_host, tiny_video, monkeypatch):
    gallery = make_host().gallery
    entry = gallery.add(tiny_video, title="../Ball!", about="It bounces.")
    assert [each.id for each in gallery.entries()] == [*DEMOS, "ball-clip"]
    assert gallery.entry("ball-clip") == entry
    assert Image.open(entry.picture).size == (640, 360)
    monkeypatch.setattr(gallery_module, "code_version", lambda: "a later engine")
    assert not gallery.entry(entry.id).ready
    assert gallery.prepare(entry.id) == entry == gallery.entry(entry.id)
    gallery.remove(entry.id)
    assert gallery.entry(entry.id) is None
    with pytest.raises(InputError):
        gallery.remove("..")


def test_a_demo_comes_with_its_truth(make_host, monkeypatch):
    recipe = {"kind": "ball", "duration_s": 3, "size_px": (160, 90)}
    monkeypatch.setitem(DEMOS, "small", Demo("small", "Small", "A small ball.", recipe))
    entry = make_host().gallery.prepare("small")
    assert (entry.ready, entry.project.name) == (True, "small.mp4")
    masks = np.asarray(entry.project.work().reference.masks)
    assert (masks.shape, masks.max()) == ((75, 90, 160), 1)


def test_everyone_waits_for_one_preparation(make_host, tiny_video):
    host = make_host()
    entry = host.gallery.add(tiny_video)
    job = host.prepare(entry)
    assert host.prepare(entry) is job
    assert job.result() == entry


def test_adding_a_clip_replaces_only_the_one_with_its_whole_title(make_host, tiny_video, tmp_path):
    gallery, start = make_host().gallery, "A long title, " * 5
    (other := tmp_path / tiny_video.name).write_bytes(tiny_video.read_bytes() + bytes(8))
    for video, title in ((tiny_video, start + "one"), (other, start + "two"), (tiny_video, ""), (other, "")):
        gallery.add(video, title=title)
    assert len(ids := [each.id for each in gallery.entries()]) == len(DEMOS) + 4
    gallery.add(other)
    assert gallery.add(other, title=start + "one").project.video.read_bytes() == other.read_bytes()
    assert [each.id for each in gallery.entries()] == ids
