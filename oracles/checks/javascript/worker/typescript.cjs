// Keeps typescript-eslint's programs true to the disk. Left alone, it rereads no other file.
"use strict";

const Module = require("node:module");
const path = require("node:path");
const { Inputs, notingIn, textOnDisk } = require("./inputs.cjs");

const PARSER = /[\\/]typescript-estree[\\/]dist[\\/]parser\.js$/;
const MOST_REFRESHED = 10;

let inputs = new Inputs();
// The text that TypeScript was last given for a file, which it keeps in place of the disk's.
const given = new Map();
// Each loaded copy of the parser: its folder, its own function, and the options of its last call.
const parsers = [];

function parse(parser, code, options) {
  given.set(path.resolve(options.filePath), code);
  return notingIn(inputs, () => parser.original(code, options));
}

// If a later version is not recognised, what it reads counts as the tool's, and restarts the worker.
function start() {
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    load.call(this, file);
    const original = PARSER.test(file) && this.exports.parseAndGenerateServices;
    if (!original) return;
    const parser = { folder: path.dirname(file), original };
    parsers.push(parser);
    this.exports.parseAndGenerateServices = (code, options) => {
      const isTyped = options?.project || options?.projectService;
      if (!isTyped || typeof code !== "string" || !options.filePath) return original(code, options);
      parser.options = options;
      return parse(parser, code, options);
    };
  };
}

// Give a program the file's text, and check that it has taken it.
function refresh(file) {
  const text = textOnDisk(file);
  if (text === undefined || file.endsWith(".json")) return false;
  const hasTaken = (parser) => {
    const { program } = parse(parser, text, { ...parser.options, filePath: file }).services;
    return program.getSourceFile(file).text === text;
  };
  try {
    return parsers.filter((parser) => parser.options).every(hasTaken);
  } catch {
    return false;
  }
}

function forget() {
  for (const { folder } of parsers) require(path.join(folder, "clear-caches.js")).clearCaches();
  inputs = new Inputs();
  given.clear();
}

// Bring all but `target`, whose text comes with the request, up to date. Say if anything changed.
function catchUp(target) {
  const changed = new Set(inputs.takeChanged("content").filter((file) => !given.has(file)));
  if (changed.delete(target)) given.set(target, null);
  for (const [file, text] of given) {
    if (file !== target && text !== textOnDisk(file)) changed.add(file);
  }
  const hasMoved = inputs.haveChanged(["existence", "listing"]);
  if (hasMoved || changed.size > MOST_REFRESHED || ![...changed].every(refresh)) forget();
  return hasMoved || changed.size > 0;
}

module.exports = { catchUp, start };
