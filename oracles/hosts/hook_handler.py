"""Takes one hook call from its payload to its reply."""

from dataclasses import replace

from oracles.daemon.protocol import Reply, Request
from oracles.hosts import payload_fields, registry
from oracles.hosts.base import Translator
from oracles.report.lines import one_line
from oracles.session import dispatch
from oracles.session.events import Response
from oracles.session.hook_call import Call
from oracles.state import error_log


def handle(request: Request) -> Reply:
    named, env = registry.named_in(request.args), request.env
    host: Translator = named or registry.DEFAULT
    try:
        fields = payload_fields.load(request.stdin)
        host = named or registry.sender(fields, env)
        event = host.parse(request, fields)
        capabilities = host.capabilities(env)
        if not named and host is not registry.DEFAULT:
            # It runs an entry in the default host's settings, with that entry's timeout.
            seconds = registry.DEFAULT.capabilities(env).before_shell_seconds
            capabilities = replace(capabilities, before_shell_seconds=seconds)
        call = Call(request, event, registry.hook_caller(host, env), capabilities)
        response = dispatch.respond(call)
        reply = host.render(event, response)
        return replace(reply, record=response.record, afterwards=response.afterwards)
    except Exception as error:
        line = one_line(error_log.describe(error, env))
        return host.render(None, Response(notices={line: line}))
