"""The demos and the host's own clips, with their results computed ahead."""

from __future__ import annotations

import json
import re
import shutil
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from engine.calls.analyse import locate
from engine.calls.masks import with_rough_masks
from engine.errors import InputError
from engine.evaluation import Reference, reference_from_masks
from engine.files import scratch_folder, whole_or_nothing, write_json
from engine.media import Clip, open_clip
from engine.methods.registry import DEFAULT_METHOD
from engine.progress import Progress, Update, between, ignore
from engine.render.overlay import OverlayStyle, draw_overlay
from engine.results import Location
from engine.scenes.demos import DEMOS
from engine.server.disk import delete
from engine.server.project import Project, gallery_copy_id
from engine.storage.cache import Cache, code_version, use_cache
from engine.storage.work import Analysis, Work

_PICTURE_PIXELS = 640 * 360


@dataclass(frozen=True)
class GalleryEntry:
    """`picture` and `project` exist once it is `ready`, which means analysed by this very engine."""

    id: str
    title: str
    about: str
    demo: bool
    ready: bool
    folder: Path
    fingerprint: str = ""

    @property
    def copy_id(self) -> str:
        """The id of a visitor's own copy; only its start while the entry has no fingerprint."""
        return gallery_copy_id(self.id, self.fingerprint)

    @property
    def picture(self) -> Path:
        return self.folder / "picture.jpg"

    @property
    def project(self) -> Project:
        return Project(self.folder / "project")


@dataclass(frozen=True)
class Gallery:
    folder: Path

    @property
    def cache(self) -> Cache:
        """The results of its clips, which every visitor's jobs may read."""
        return Cache(self.folder / ".results")

    def entries(self) -> list[GalleryEntry]:
        """The demos, then the host's clips."""
        records = {
            path.parent.name: json.loads(path.read_bytes()) for path in self.folder.glob("*/entry.json")
        }
        ready = {id for id, record in records.items() if record["engine"] == code_version()}
        texts = {id: (demo.title, demo.summary) for id, demo in DEMOS.items()}
        texts |= {
            id: (each["title"], each["about"]) for id, each in sorted(records.items()) if not each["demo"]
        }
        fingerprints = {id: records.get(id, {}).get("fingerprint", "") for id in texts}
        return [
            GalleryEntry(id, *texts[id], id in DEMOS, id in ready, self.folder / id, fingerprints[id])
            for id in texts
        ]

    def entry(self, id: str) -> GalleryEntry | None:
        return next((entry for entry in self.entries() if entry.id == id), None)

    def add(
        self, video: Path, *, title: str = "", about: str = "", progress: Progress = ignore
    ) -> GalleryEntry:
        """Copy a clip in and analyse it. It replaces only the added clip whose `title` is given again."""
        fingerprint, entries = open_clip(video).fingerprint, self.entries()
        named, title = bool(title), title or video.stem
        same = (
            each.id
            for each in entries
            if not each.demo and each.title == title and (named or each.fingerprint == fingerprint)
        )
        slug = "-".join(re.findall(r"[^\W_]+", title.casefold())).encode()[:120].decode(errors="ignore")[:60]
        slug = (slug or "clip") + "-clip" * (slug in DEMOS)
        ids = chain([slug], (f"{slug}-{number}" for number in count(2)))
        id = next(chain(same, (id for id in ids if all(id != each.id for each in entries))))
        return self._build(
            GalleryEntry(id, title, about, False, True, self.folder / id), video, None, progress
        )

    def remove(self, id: str) -> None:
        entry = self.entry(id)
        if entry is None or entry.demo:
            raise InputError(f"The gallery has no added clip called {id!r}: see `soundsight gallery list`.")
        delete(entry.folder)

    def prepare(self, id: str, progress: Progress = ignore) -> GalleryEntry:
        """Make the entry ready: draw it if it is a demo, and analyse it."""
        entry = self.entry(id)
        if entry is None:
            raise InputError("This clip is no longer in the gallery.")
        if entry.ready:
            return entry
        if not entry.demo:
            return self._build(entry, entry.project.video, None, progress)
        progress(Update(0.0, "Drawing the demo"))
        with scratch_folder() as folder:
            scene = DEMOS[id].scene
            video = scene.write(folder / f"{id}.mp4")
            truth = reference_from_masks(
                scene.times_s, map(scene.sounding_mask_at, scene.times_s), origin="the demo's exact truth"
            )
            return self._build(entry, video, truth, between(progress, 0.5, 1))

    def _build(
        self, entry: GalleryEntry, video: Path, truth: Reference | None, progress: Progress
    ) -> GalleryEntry:
        with whole_or_nothing(entry.folder) as folder, use_cache(self.cache):
            draft = replace(entry, folder=folder)
            clip = open_clip(shutil.copyfile(video, draft.project.place_for_video(video.name)))
            location = with_rough_masks(clip, locate(clip, progress=progress))
            analysis = Analysis("locate", DEFAULT_METHOD, {}, location)
            draft.project.save(Work.of(clip, analyses=(analysis,), reference=truth))
            Image.fromarray(_telling_frame(clip, location)).save(draft.picture, quality=88)
            record: dict[str, Any] = {
                "title": entry.title,
                "about": entry.about,
                "demo": entry.demo,
                "engine": code_version(),
                "fingerprint": clip.fingerprint,
            }
            write_json(folder / "entry.json", record)
        return replace(entry, ready=True, fingerprint=record["fingerprint"])


def _telling_frame(clip: Clip, location: Location) -> np.ndarray:
    """The overlay at the moment when most is sounding; of equals, the one nearest the middle."""
    times_s = np.linspace(clip.start_s, clip.end_s, 27)[1:-1]
    time_s = max(
        times_s, key=lambda t: (sum(s.sounds_at(t) for s in location.sources), -abs(t - times_s[12]))
    )
    return draw_overlay(
        clip.frame_at(time_s, clip.size_for(_PICTURE_PIXELS)), time_s, location, OverlayStyle()
    )
