"""What a server needs around the engine: settings, jobs, visitors' files, shares and a gallery."""

from engine.hosting.gallery import GalleryEntry
from engine.hosting.host import Host
from engine.hosting.project import Project
from engine.hosting.settings import HostSettings
from engine.hosting.shares import Share
from engine.hosting.workspaces import Workspace
from engine.workers import Job

__all__ = ["GalleryEntry", "Host", "HostSettings", "Job", "Project", "Share", "Workspace"]
