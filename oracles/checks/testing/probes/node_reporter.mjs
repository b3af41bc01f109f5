// A reporter for `node --test` that writes one line of JSON for each test.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const pathOf = (file = "") => (file.startsWith("file:") ? fileURLToPath(file) : resolve(file));

export default async function* report(events) {
  const titles = [];
  const stderr = new Map();
  for await (const { type, data } of events) {
    if (type === "test:stderr") {
      const file = pathOf(data.file);
      stderr.set(file, (stderr.get(file) ?? "") + data.message.replace(/\n?$/, "\n"));
    } else if (type === "test:start") {
      titles.splice(data.nesting, Infinity, data.name);
    } else if (type === "test:pass" || type === "test:fail") {
      const error = data.details?.error;
      if (["subtestsFailed", "cancelledByParent"].includes(error?.failureType) && data.nesting) continue;
      if (error?.failureType === "subtestsFailed") continue;
      const file = pathOf(data.file ?? data.name);
      // A file that cannot be loaded is reported as a test with the file's name.
      const isFile = data.nesting === 0 && resolve(data.name) === file;
      const cause = error?.cause ?? error;
      const stack = (isFile && stderr.get(file)) || cause?.stack || String(cause?.message ?? cause);
      yield `${JSON.stringify({
        outcome: data.skip || data.todo ? "skipped" : error ? "failed" : "passed",
        file,
        name: isFile && error ? "" : [...titles.slice(0, data.nesting), data.name].join(" > "),
        line: data.line ?? 1,
        stack: error && stack.replace(/ \{\n {2}(generatedMessage|code):[^]*/, ""),
      })}\n`;
    }
  }
}
