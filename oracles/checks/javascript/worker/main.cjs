// Runs ESLint's or prettier's command line again and again in one process.
//
// It is preloaded into the project's own command, so it gets the same Node.js and packages. Each
// line of stdin is a request, and each line of stdout that starts with MARK an answer. The answer
// `null` asks for a new worker. If anything else goes wrong it exits, and the command is run cold.
"use strict";

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const readline = require("node:readline");
const { pathToFileURL } = require("node:url");
const inputs = require("./inputs.cjs");
const typescript = require("./typescript.cjs");

const MARK = "oracles-worker ";
const MOST_ANSWERS = 8;

const LOADERS = {
  async eslint(bin) {
    const cli = require(path.join(bin, "../../lib/cli.js"));
    return (args, text) => cli.execute([process.execPath, bin, ...args], text, true);
  },
  async prettier(bin) {
    const places = ["../../internal/legacy-cli.mjs", "../../internal/cli.mjs", "../cli.js"];
    const file = places.map((place) => path.join(bin, place)).find(fs.existsSync);
    // Some versions take hold of stdin as they load, so it is one object for every request.
    const unread = [];
    const stdin = { setEncoding() {}, [Symbol.asyncIterator]: () => unread.splice(0).values() };
    Object.defineProperty(process, "stdin", { value: stdin });
    const cli = await import(pathToFileURL(file));
    return async (args, text) => {
      unread.push(Buffer.from(text));
      process.exitCode = 0;
      await (cli.run ?? cli.default.run)(args);
      if (unread.length > 0) throw new Error("prettier did not read the text");
      return process.exitCode;
    };
  },
};

const send = process.stdout.write.bind(process.stdout);
const answer = (value) => new Promise((done) => send(`\n${MARK}${JSON.stringify(value)}\n`, done));

async function capture(work) {
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) {
    process[name].write = (chunk, ...rest) => {
      output[name] += chunk;
      rest.find((argument) => typeof argument === "function")?.();
      return true;
    };
  }
  const status = await work();
  return { status, ...output };
}

async function serve({ tool, idleSeconds, nodeOptions }) {
  process.env.NODE_OPTIONS = nodeOptions;
  const requests = readline.createInterface({ input: process.stdin });
  const lines = requests[Symbol.asyncIterator]();
  inputs.start();
  typescript.start();
  const run = await LOADERS[tool](fs.realpathSync(process.argv[1]));
  // The answers about one file, since the text after one edit is the text before the next.
  const answers = new Map();
  const folders = new Set();
  let lastFile;
  let idle;

  for await (const line of lines) {
    clearTimeout(idle);
    const { args, file, text, megabytes } = JSON.parse(line);
    if (lastFile && inputs.ofTool.haveChanged()) return answer(null);
    if (typescript.catchUp(file) || file !== lastFile) answers.clear();
    if (!answers.has(line)) answers.set(line, await capture(() => run(args, text)));
    inputs.noteAddons();
    await answer(answers.get(line));

    if (answers.size > MOST_ANSWERS) answers.delete(answers.keys().next().value);
    // Each folder may have a config of its own.
    if (!folders.has(path.dirname(file))) inputs.noteModules();
    folders.add(path.dirname(file));
    lastFile = file;
    if (process.memoryUsage.rss() > megabytes * 1e6) return;
    idle = setTimeout(() => process.exit(), idleSeconds * 1000);
  }
}

// A wrapper that adds options of its own is left to run as it is.
if (process.argv.slice(2).join() === "--version") {
  Module.runMain = () => serve(JSON.parse(process.env.ORACLES_WORKER)).then(() => process.exit());
}
