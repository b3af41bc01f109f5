"""Everything that the `secrets` and `pii` oracles look for."""

from oracles.leaks import logs, personal, secrets

FINDERS = {"secrets": secrets.find, "personal data": personal.find, "log calls": logs.find}


def find(text, path):
    return [leak for finder in FINDERS.values() for leak in finder(text, path)]
