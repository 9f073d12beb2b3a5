"""Jobs that behave well and badly. A worker process imports them by name."""

import os
import signal
import time

from engine.errors import MediaError
from engine.files import whole_or_nothing
from engine.progress import Update

HOARD = []


def pid(progress):
    print("a library talks on standard output")
    return os.getpid()


def read_input(progress):
    return os.read(0, 1)


def until(path, progress):
    progress(Update(0.5, "Half way", partial="first chunk"))
    while not path.exists():
        progress(Update(0.6, "Waiting for the test"))
        time.sleep(0.01)
    return os.getpid()


def crash(progress):
    os.kill(os.getpid(), signal.SIGKILL)


def hang(progress):
    progress(Update(0.1, "Decoding"))
    time.sleep(600)


def swell(progress):
    held = []
    for _ in range(100):
        held.append(b"x" * 10_000_000)
        time.sleep(0.01)


def hoard(progress):
    HOARD.append(b"x" * 120_000_000)
    time.sleep(0.3)
    return len(HOARD)


def fill_disk(path, progress):
    with whole_or_nothing(path) as draft:
        draft.write_bytes(bytes(20_000_000))


def refuse(progress):
    raise MediaError("clip.mp4 has no sound.")


def blunder(progress):
    raise KeyError("/srv/secret/path")
