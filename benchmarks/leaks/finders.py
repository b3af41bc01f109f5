"""Everything that the `secrets` and `pii` oracles look for."""

from oracles.leaks import logs, pii, secrets

FINDERS = {"secrets": secrets.find, "personal data": pii.find, "log calls": logs.find}


def find(text, path):
    return [leak for finder in FINDERS.values() for leak in finder(text, path)]
