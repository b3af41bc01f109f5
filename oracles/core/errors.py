"""The errors that we expect. Any other exception is a bug."""


class OraclesError(Exception):
    """Its message says what went wrong, where, and what to do about it."""


class UnavailableError(OraclesError):
    """An oracle cannot run here, as when its tool is missing. It is skipped, not failed."""


class CrashError(OraclesError):
    """A tool gave up or died, which the code that it was given may have caused."""


class OutOfTimeError(OraclesError):
    """The deadline passed, or the caller stopped waiting."""
