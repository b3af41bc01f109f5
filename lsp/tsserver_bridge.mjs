// A language server for TypeScript before version 7, whose own tsserver has another protocol.
// Usage: node tsserver_bridge.mjs PATH/TO/tsserver.js

import { fork } from "node:child_process";
import { fileURLToPath, pathToFileURL } from "node:url";

const METHOD_NOT_FOUND = -32601;
const REQUEST_FAILED = -32803;
const VARIABLE = 13;
const SYMBOL_KINDS = {
  module: 2, class: 5, type: 5, method: 6, property: 7, getter: 7, setter: 7, constructor: 9,
  enum: 10, interface: 11, function: 12, "local function": 12, const: 14, "enum member": 22,
};

const options = ["--useNodeIpc", "--disableAutomaticTypingAcquisition", "--suppressDiagnosticEvents"];
const tsserver = fork(process.argv[2], options, { stdio: ["ignore", "ignore", "inherit", "ipc"] });
const waiting = new Map();
let sequence = 0;

tsserver.on("exit", (status) => process.exit(status ?? 1));
tsserver.on("message", (reply) => {
  waiting.get(reply.request_seq)?.(reply);
  waiting.delete(reply.request_seq);
});

function tell(command, args) {
  tsserver.send({ seq: ++sequence, type: "request", command, arguments: args });
}

async function ask(command, args) {
  tell(command, args);
  const reply = await new Promise((resolve) => waiting.set(sequence, resolve));
  if (reply.success || reply.message === "No content available.") return reply.body;
  throw new Error(reply.message.split("\n", 2).join(" "));
}

const fileOf = ({ textDocument }) => fileURLToPath(textDocument.uri);
const position = ({ line, offset }) => ({ line: line - 1, character: offset - 1 });
const range = ({ start, end }) => ({ start: position(start), end: position(end) });
const location = (span) => ({ uri: pathToFileURL(span.file).href, range: range(span) });

function askAt(command, params) {
  const { line, character } = params.position;
  return ask(command, { file: fileOf(params), line: line + 1, offset: character + 1 });
}

function symbols({ childItems = [] }) {
  return childItems.filter((item) => item.kind !== "alias").map((item) => ({
    name: item.text,
    kind: SYMBOL_KINDS[item.kind] ?? VARIABLE,
    range: range(item.spans[0]),
    selectionRange: range(item.nameSpan ?? item.spans[0]),
    children: symbols(item),
  }));
}

const HANDLERS = {
  initialize() {
    const features = "hover definition references implementation documentSymbol workspaceSymbol";
    const offered = features.split(" ").map((feature) => [`${feature}Provider`, true]);
    return { capabilities: { textDocumentSync: 1, ...Object.fromEntries(offered) } };
  },
  shutdown: () => null,
  exit: () => tell("exit"),
  "textDocument/didOpen": (params) =>
    tell("open", { file: fileOf(params), fileContent: params.textDocument.text }),
  "textDocument/didChange": (params) =>
    tell("open", { file: fileOf(params), fileContent: params.contentChanges.at(-1).text }),
  "textDocument/didClose": (params) => tell("close", { file: fileOf(params) }),
  async "textDocument/hover"(params) {
    const info = await askAt("quickinfo", params);
    const tags = info?.tags?.map((tag) => `@${tag.name} ${tag.text ?? ""}`) ?? [];
    return info && { contents: [info.displayString, info.documentation, ...tags] };
  },
  "textDocument/definition": async (params) => (await askAt("definition", params))?.map(location),
  "textDocument/references": async (params) => (await askAt("references", params))?.refs.map(location),
  "textDocument/implementation": async (params) =>
    (await askAt("implementation", params))?.map(location),
  "textDocument/documentSymbol": async (params) =>
    symbols(await ask("navtree", { file: fileOf(params) })),
  async "workspace/symbol"({ query }) {
    const items = await ask("navto", { searchValue: query });
    return items.map((item) => (
      { name: item.name, kind: SYMBOL_KINDS[item.kind] ?? VARIABLE, location: location(item) }
    ));
  },
  // Diagnostics are asked for in tsserver's own terms, as with typescript-language-server.
  async "workspace/executeCommand"({ arguments: [command, args] }) {
    // Early versions do not reply to this one. Requests are served in order, so nothing waits.
    if (command === "reloadProjects") return tell(command);
    return { body: await ask(command, { ...args, file: fileURLToPath(args.file) }) };
  },
};

async function serve({ id, method, params }) {
  const reply = { jsonrpc: "2.0", id };
  try {
    if (method in HANDLERS) reply.result = (await HANDLERS[method](params)) ?? null;
    else reply.error = { code: METHOD_NOT_FOUND, message: `${method} is not supported` };
  } catch (error) {
    reply.error = { code: REQUEST_FAILED, message: error.message };
  }
  if (id === undefined) return;
  const body = JSON.stringify(reply);
  process.stdout.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

let input = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  input = Buffer.concat([input, chunk]);
  while (input.includes("\r\n\r\n")) {
    const start = input.indexOf("\r\n\r\n") + 4;
    const end = start + Number(/Content-Length: *(\d+)/i.exec(input.subarray(0, start))[1]);
    if (input.length < end) break;
    serve(JSON.parse(input.subarray(start, end)));
    input = input.subarray(end);
  }
}
tsserver.kill();
