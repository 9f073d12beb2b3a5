"""A model's files in the Hugging Face hub's cache, and their download."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.models.catalog import Model
from engine.progress import Progress, Update

ANSWER_WITHIN_S = 3


def is_offline() -> bool:
    from huggingface_hub import constants

    return constants.HF_HUB_OFFLINE


def cached_folders(model: Model) -> list[Path]:
    """Read from the cache's documented layout, since the hub's own look-up imports an HTTP client."""
    from huggingface_hub import constants

    repository = Path(constants.HF_HUB_CACHE, "models--" + model.repository.replace("/", "--"))
    return sorted(repository.glob("snapshots/*"))


def download(model: Model, progress: Progress) -> None:
    """Fetch the model into the hub's cache. Whether that worked is for the checksums to say."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from tqdm import tqdm

    received_bytes = 0

    class Counter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})

        def update(self, n: float | None = 1) -> None:
            nonlocal received_bytes
            received_bytes += int(n or 0)

    def fetch() -> None:
        with suppress(Exception):  # the hub, its HTTP client and its transfer library share no root
            # One question first: a download retries an unreachable hub for half a minute.
            url = hf_hub_url(model.repository, model.files[0].name, revision=model.revision)
            get_hf_file_metadata(url, timeout=ANSWER_WITHIN_S)
            for file in model.files:
                hf_hub_download(
                    model.repository,
                    file.name,
                    revision=model.revision,
                    force_download=True,  # whatever the cache holds has failed its checksum
                    tqdm_class=Counter,
                )

    # The hub counts bytes on threads of its own, and `progress` must be called on the caller's.
    thread = threading.Thread(target=fetch, daemon=True)
    thread.start()
    while thread.is_alive():
        progress(Update(min(received_bytes / model.size_bytes, 1), f"Downloading {model.name}"))
        thread.join(0.2)
