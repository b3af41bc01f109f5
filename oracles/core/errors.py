"""The errors that we expect. Any other exception is a bug."""


class OraclesError(Exception):
    """Its message says what went wrong, where, and what to do about it."""


class UnavailableError(OraclesError):
    """An oracle cannot run here, as when its tool is missing. It is skipped, not failed."""


class NotInstalledError(UnavailableError):
    """The project's packages or lock file are out of step, which the agent can fix by itself.

    The message names the command to run.
    """

    def __init__(self, message: str, package: str = "") -> None:
        super().__init__(message)
        self.package = package
        """The package that is missing, if it is known."""


class UnsupportedError(UnavailableError):
    """We cannot check a project of this shape. That is our limit, and never a change's fault."""


class CrashError(OraclesError):
    """A tool gave up or died, which the code that it was given may have caused."""


class OutOfTimeError(OraclesError):
    """The deadline passed, or the caller stopped waiting."""
