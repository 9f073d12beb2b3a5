"""Every expected failure. Each message is one sentence that a user can act on."""


class SoundsightError(Exception):
    """The root of all errors that soundsight raises on purpose."""


class MediaError(SoundsightError):
    """A video cannot be read or written."""


class InputError(SoundsightError):
    """A setting, or a file other than the video, is not usable."""


class OutputError(SoundsightError):
    """A result cannot be written."""


class LimitError(SoundsightError):
    """The input is past a stated limit."""


class AnalysisError(SoundsightError):
    """The method has nothing to work on, such as a still picture."""


class Cancelled(SoundsightError):
    """Raised by a progress callback to stop the work."""


def explain(error: Exception) -> str:
    """One sentence for any failure, where a batch or a server has to go on after it."""
    if isinstance(error, SoundsightError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The work ran out of memory: choose a shorter range."
    return f"soundsight failed unexpectedly ({type(error).__name__}: {error})."
