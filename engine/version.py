"""Which soundsight this is."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_digest() -> str:
    """Changes with the engine's code and fitted data, but not with the line ends of a checkout."""
    digest, package = hashlib.sha256(), Path(__file__).parent
    files = (path.relative_to(package) for path in package.rglob("*") if path.suffix in (".py", ".json"))
    for name in sorted(file.as_posix() for file in files if file.parts[0] != "_app"):
        digest.update((package / name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


@cache
def full_version() -> str:
    """Such as 0.1.0+3fa9c2e1, which also tells two commits of one release apart."""
    from importlib.metadata import version

    return f"{version('soundsight')}+{source_digest()[:8]}"
