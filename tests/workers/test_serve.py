import pickle
import subprocess
import sys

import pytest

from engine.workers import WorkerRules
from tests.workers import stunts


@pytest.mark.parametrize("stunt", [stunts.refuse, stunts.hang], ids=["with an outcome", "with progress"])
def test_a_worker_that_speaks_to_a_dead_parent_ends_in_silence(stunt):
    """A dying parent's two pipes close in either order. Here the one for replies goes first."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = WorkerRules(memory_mb=200, stall_s=60).environment
    with subprocess.Popen([sys.executable, "-m", "engine.workers.serve"], env=environment, **pipes) as worker:
        worker.stdout.close()
        pickle.dump(pickle.dumps(stunt), worker.stdin)
        worker.stdin.flush()
        assert (worker.stderr.read(), worker.wait()) == (b"", 0)
