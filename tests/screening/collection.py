"""A folder of clips with some broken, and `soundsight screen` as a process of its own."""

import csv
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager


def make_collection(folder, videos, count, broken):
    """`count` copies of `videos`, of which `broken` are empty, text, or a header alone. The broken names."""
    folder.mkdir(parents=True)
    names = set()
    for index in range(count):
        path = shutil.copyfile(videos[index % len(videos)], folder / f"clip-{index:03}.mp4")
        if index % (count // broken) == 1:
            path.write_bytes((b"", b"not a video", path.read_bytes()[:40])[len(names) % 3])
            names.add(path.name)
    return names


def start_screen(*words, **options):
    command = [sys.executable, "-m", "engine.cli", "screen", *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def rows_in(table):
    return list(csv.DictReader(table.read_text("utf-8").splitlines())) if table.exists() else []


def wait_for_rows(table, count, process):
    while len(rows_in(table)) < count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


@contextmanager
def dask_cluster():
    """A real scheduler and two workers on loopback: the address, and the workers' processes."""
    from distributed import Client

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0",
    )
    commands = [
        f"scheduler --port {port} {local}",
        *[f"worker {address} --nthreads 1 --no-nanny {local}"] * 2,
    ]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *command.split()], stderr=subprocess.DEVNULL)
        for command in commands
    ]
    try:
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()
