"""A language server that flags the word BAD, and misbehaves as its argument says."""

import json
import sys
import time

MODE = sys.argv[1]
texts = {}
is_configured = False


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    sys.stdout.buffer.flush()


def receive():
    header = sys.stdin.buffer.readline()
    while sys.stdin.buffer.readline().strip():
        pass
    return json.loads(sys.stdin.buffer.read(int(header.split()[1]))) if header else sys.exit()


def diagnostics(uri):
    return [
        {
            "range": {edge: {"line": number, "character": 0} for edge in ("start", "end")},
            "message": line,
        }
        for number, line in enumerate(texts[uri].split("\n"))
        if "BAD" in line or (MODE == "waits" and "canary" in line)
    ]


def misbehave():
    if MODE == "hangs" or (MODE == "waits" and not is_configured):
        time.sleep(600)
    if MODE == "crashes":
        sys.exit("out of cheese")
    if MODE == "garbage":
        print("Welcome to the server!", flush=True)
    if MODE == "nonsense":
        sys.stdout.buffer.write(b"Content-Length: 3\r\n\r\n[1]")
    if MODE == "floods":
        sys.stderr.write("noise\n" * 500_000)
    if MODE == "degraded":
        send(method="window/showMessage", params={"type": 1, "message": "no workspace"})


while True:
    message = receive()
    method, params = message.get("method"), message.get("params") or {}
    uri = params.get("textDocument", {}).get("uri")
    if method == "initialize":
        offers = {} if MODE.startswith("pushes") else {"diagnosticProvider": {}}
        send(id="mine", method="some/unknownRequest")
        while receive().get("id") != "mine":
            pass
        send(id=message["id"], result={"capabilities": offers})
    elif method == "workspace/didChangeConfiguration":
        is_configured = True
    elif method == "textDocument/didOpen":
        texts[uri] = params["textDocument"]["text"]
    elif method == "textDocument/didChange":
        texts[uri] = params["contentChanges"][0]["text"]
    elif method == "textDocument/diagnostic":
        misbehave()
        send(id=message["id"], result={"kind": "full", "items": diagnostics(uri)})
    elif method and "id" in message:
        send(id=message["id"], error={"code": -32601, "message": "unknown"})

    if MODE.startswith("pushes") and method == "textDocument/didOpen":
        version = params["textDocument"]["version"]
        if MODE == "pushes-late":
            old = {"uri": uri, "version": version - 1, "diagnostics": []}
            send(method="textDocument/publishDiagnostics", params=old)
            time.sleep(0.3)
        new = {"uri": uri, "diagnostics": diagnostics(uri)}
        send(method="textDocument/publishDiagnostics", params=new)
