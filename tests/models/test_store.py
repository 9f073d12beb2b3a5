"""The store, against a hub on loopback that serves one small model."""

import hashlib
import os
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from engine.errors import Cancelled
from engine.models import YUNET, find, store
from engine.models.catalog import ModelFile

WEIGHTS = b"weights" * 100
SHA256 = hashlib.sha256(WEIGHTS).hexdigest()
MODEL = replace(YUNET, repository="some/model", files=(ModelFile("w.onnx", len(WEIGHTS), SHA256),))


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(self.server.body).hexdigest())
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.status, server.body = 0, 200, WEIGHTS
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("SOUNDSIGHT_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("SOUNDSIGHT_MODELS_DIR", str(tmp_path))
        yield server
        server.shutdown()


def test_the_users_folder_comes_first(hub, tmp_path):
    (tmp_path / "w.onnx").write_bytes(WEIGHTS)
    lookup = find(MODEL)
    assert (lookup.path, lookup.checksum, lookup.notes) == (tmp_path / "w.onnx", SHA256, ())
    assert hub.requests == 0


def test_a_model_is_downloaded_once_with_progress(hub):
    updates = []
    assert find(MODEL, updates.append).path.read_bytes() == WEIGHTS
    assert updates[0].stage == "Downloading YuNet"
    hub.requests = 0
    assert find(MODEL).folder
    assert hub.requests == 0


def test_a_damaged_download_is_replaced(hub):
    find(MODEL).path.write_bytes(WEIGHTS[::-1])
    assert find(MODEL).path.read_bytes() == WEIGHTS


def test_other_weights_are_never_used(hub, tmp_path):
    hub.body = WEIGHTS[::-1]
    (tmp_path / "w.onnx").write_bytes(hub.body)
    lookup = find(MODEL)
    assert (lookup.path, lookup.checksum) == (None, None)
    assert "wrong checksum" in lookup.notes[0]


def test_a_refusal_is_remembered_for_a_day(hub, tmp_path):
    hub.status = 403
    [note] = find(MODEL).notes
    assert "built-in detector" in note
    assert "soundsight models" in note
    assert "w.onnx" in find(MODEL).by_hand
    hub.status, hub.requests = 200, 0
    assert find(MODEL).notes == (note,)
    assert hub.requests == 0
    [marker] = (tmp_path / "cache").iterdir()
    os.utime(marker, (0, 0))
    assert find(MODEL).folder


def test_asking_again_overrides_a_refusal(hub):
    hub.status = 403
    find(MODEL)
    hub.status = 200
    assert find(MODEL, retry=True).folder


def test_offline_asks_nothing(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in find(MODEL, retry=True).problem
    assert hub.requests == 0


def test_without_the_extra_nothing_is_downloaded(hub, monkeypatch):
    monkeypatch.setattr(store, "has_torch", lambda: False)
    assert ".[models]" in find(replace(MODEL, needs_torch=True)).problem
    assert hub.requests == 0


def test_cancelling_is_not_remembered_as_a_refusal(hub, tmp_path):
    def cancel(_):
        raise Cancelled

    before = set(threading.enumerate())
    with pytest.raises(Cancelled):
        find(MODEL, cancel)
    # The hub's thread for a request may be listed before it has started, and cannot be joined then.
    for thread in filter(threading.Thread.is_alive, set(threading.enumerate()) - before):
        thread.join(1)
    assert not (tmp_path / "cache").exists()
