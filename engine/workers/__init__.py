"""A pool of processes in which a crash, a hang or a want of memory fails one job and no more."""

from engine.workers.job import Job
from engine.workers.pool import Pool
from engine.workers.worker import Crashed, WorkerRules

__all__ = ["Crashed", "Job", "Pool", "WorkerRules"]
