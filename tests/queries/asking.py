"""Runs a query in this process, which is much faster than going through the daemon."""

from oracles.hosts import registry
from oracles.queries.handler import handle
from oracles.queries.request import Query, Verb


def ask(box, verb, target="", cwd=None, **options):
    question = Query(Verb(verb), target, by_agent=registry.caller(box.env).is_agent, **options)
    return handle(question.request(str(cwd or box.root), box.env))


def places(box, verb, target, **options):
    """Return the `path:line:col` of each line of an answer that has no caveat."""
    reply = ask(box, verb, target, **options)
    assert (reply.status, reply.stderr) == (0, "")
    return [line.split()[0] for line in reply.stdout.splitlines()]


def refusal(box, verb, target):
    reply = ask(box, verb, target)
    assert (reply.status, reply.stdout) == (2, "")
    return reply.stderr
