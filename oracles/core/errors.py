"""The errors that we expect. Any other exception is a fault of ours."""


class OraclesError(Exception):
    """Its message says what went wrong, where, and what to do about it."""


class UnavailableError(OraclesError):
    """An oracle cannot be run here, such as for want of its tool: it is skipped, not failed."""


class CrashError(OraclesError):
    """A tool gave up or died, which the code that it was given may have caused."""


class OutOfTimeError(OraclesError):
    """The deadline passed, or whoever waited for the answer has gone."""
