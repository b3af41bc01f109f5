// Notes each file and folder that a tool looks at, to tell later whether its caches are stale.
"use strict";

const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const path = require("node:path");
const { fileURLToPath } = require("node:url");

const { readFileSync, readdirSync, statSync } = fs;
const CODE = /^[^.]*$|\.([cm]?[jt]sx?|json|vue|svelte|astro)$/;
const INSTALL_RECORDS = [".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"];
const MOST_FOLDERS = 5000;
const STARTED = Date.now() - process.uptime() * 1000;

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const stat = (file) => attempt(() => statSync(file, { throwIfNoEntry: false }));

// What each kind of look can have found out about a path.
const STATES = {
  existence(file) {
    return stat(file)?.isDirectory();
  },
  content(file) {
    const found = stat(file);
    return found && `${found.ino}:${found.size}:${found.mtimeMs}:${found.ctimeMs}`;
  },
  listing(folder) {
    return attempt(() => readdirSync(folder).filter((name) => CODE.test(name)).join("/"));
  },
};
const LOOKS = {
  existence: ["access", "exists", "lstat", "stat"],
  content: ["open", "readFile"],
  listing: ["opendir", "readdir"],
};

class Inputs {
  #states = Object.fromEntries(Object.keys(STATES).map((kind) => [kind, new Map()]));

  note(kind, file) {
    if (!this.#states[kind].has(file)) this.#states[kind].set(file, STATES[kind](file));
  }

  // For a file that was read unseen, at some time since the start.
  noteLate(file) {
    if (this.#states.content.has(file)) return;
    this.#states.content.set(file, stat(file)?.ctimeMs > STARTED ? null : STATES.content(file));
  }

  // Return the paths that are no longer as they were seen, and accept them as they are now.
  takeChanged(kind) {
    const changed = [];
    for (const [file, old] of this.#states[kind]) {
      const state = STATES[kind](file);
      if (state === old) continue;
      this.#states[kind].set(file, state);
      changed.push(file);
    }
    return changed;
  }

  haveChanged(kinds = Object.keys(STATES)) {
    return kinds.some((kind) => this.takeChanged(kind).length > 0);
  }
}

const ofTool = new Inputs();
let current = ofTool;

// Note in `inputs`, and not in the tool's, what the synchronous `work` looks at.
function notingIn(inputs, work) {
  const previous = current;
  current = inputs;
  try {
    return work();
  } finally {
    current = previous;
  }
}

function spyOn(owner, name, kind) {
  const original = owner[name];
  if (!original) return;
  owner[name] = function (target, ...rest) {
    const isUrl = target instanceof URL && target.protocol === "file:";
    if (isUrl || typeof target === "string") {
      current.note(kind, path.resolve(isUrl ? fileURLToPath(target) : target));
    }
    return original.call(this, target, ...rest);
  };
  Object.defineProperties(owner[name], Object.getOwnPropertyDescriptors(original));
}

function start() {
  for (const [kind, names] of Object.entries(LOOKS)) {
    for (const name of names) {
      spyOn(fs, name, kind);
      spyOn(fs, `${name}Sync`, kind);
      spyOn(fs.promises, name, kind);
    }
  }
  syncBuiltinESMExports();
  // pnpm installs a new version beside the old one, whose files stay as they were.
  for (let folder = process.cwd(); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    for (const name of INSTALL_RECORDS) ofTool.note("content", path.join(folder, "node_modules", name));
  }
}

// Node reads ES modules without `fs`, and only its debugger can list them.
function noteModules() {
  const session = new (require("node:inspector").Session)();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { url } }) => {
    if (url.startsWith("file:")) ofTool.noteLate(fileURLToPath(url));
  });
  session.post("Debugger.enable");
  session.disconnect();
}

// A native addon, such as a resolver of imports, may have looked for any file in the project.
let hasAddon = false;
function noteAddons() {
  if (hasAddon || !Object.keys(require.cache).some((file) => file.endsWith(".node"))) return;
  hasAddon = true;
  const folders = [process.cwd()];
  for (const folder of folders) {
    ofTool.note("listing", folder);
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const isSource = entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name);
      if (isSource && folders.length < MOST_FOLDERS) folders.push(path.join(folder, entry.name));
    }
  }
}

const textOnDisk = (file) => attempt(() => notingIn(new Inputs(), () => readFileSync(file, "utf8")));

module.exports = { Inputs, noteAddons, noteModules, notingIn, ofTool, start, textOnDisk };
