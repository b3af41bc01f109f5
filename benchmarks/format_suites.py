"""Runs `syntax` on the public test suites of YAML and TOML.

Usage: python -m benchmarks.format_suites YAML_TEST_SUITE TOML_TEST

The arguments are clones of yaml/yaml-test-suite, on its `data` branch, and of toml-lang/toml-test.
"""

import sys
from collections import Counter
from pathlib import Path

from tests.sandbox import sandbox

RESULTS = ("proof", "guess", "advice", "silent")


def yaml_files(clone):
    # `name` and `tags` hold only links to the tests.
    for file in clone.glob("[0-9A-Z][0-9A-Z][0-9A-Z][0-9A-Z]/**/in.yaml"):
        yield "invalid YAML" if file.with_name("error").exists() else "valid YAML", file


def toml_files(clone):
    for name in (clone / "tests/files-toml-1.1.0").read_text().split():
        if name.endswith(".toml"):
            yield f"{name.partition('/')[0]} TOML", clone / "tests" / name


def main(yaml_clone, toml_clone):
    kinds = {}
    with sandbox() as box:
        for number, (kind, file) in enumerate([*yaml_files(yaml_clone), *toml_files(toml_clone)]):
            box.put(f"{number}{file.suffix}", file.read_bytes())
            kinds[f"{number}{file.suffix}"] = kind
        findings = box.check("--only=syntax")["findings"]
    results = dict.fromkeys(kinds, "silent")
    for finding in findings:
        result = finding["basis"] if finding["severity"] == "block" else "advice"
        results[finding["path"]] = min(result, results[finding["path"]], key=RESULTS.index)
    counts = Counter((kinds[path], result) for path, result in results.items())
    print("| |", " | ".join(RESULTS), "|")
    for kind in sorted(set(kinds.values()), reverse=True):
        print(f"| {kind} |", " | ".join(str(counts[kind, result]) for result in RESULTS), "|")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
