"""Takes one hook call from its payload to its reply."""

from dataclasses import replace

from oracles.daemon.protocol import Reply, Request
from oracles.hosts import registry
from oracles.report.lines import one_line
from oracles.session import dispatch
from oracles.session.events import Response
from oracles.session.hook_call import Call
from oracles.state import error_log


def handle(request: Request) -> Reply:
    host, env = registry.DEFAULT, request.env
    try:
        event = host.parse(request)
        call = Call(request, event, registry.agent_caller(env), host.capabilities(env))
        response = dispatch.respond(call)
        reply = host.render(event, response)
        return replace(reply, record=response.record, afterwards=response.afterwards)
    except Exception as error:
        line = one_line(error_log.describe(error, env))
        return host.render(None, Response(notices={line: line}))
