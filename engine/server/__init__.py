"""What a server needs around the engine: settings, sessions, jobs, visitors' files, shares and a gallery."""

from engine.server.gallery import GalleryEntry
from engine.server.host import Host
from engine.server.project import Project
from engine.server.settings import HostSettings
from engine.server.shares import Share
from engine.server.workspaces import Workspace
from engine.workers import Job

__all__ = ["GalleryEntry", "Host", "HostSettings", "Job", "Project", "Share", "Workspace"]
