"""Reduces the product's output to what scripts rely on. The recorder and the tests share this."""

import json
import re

# A fingerprint hashes the message, so these are findings whose message the user wrote.
FINGERPRINT_COMMANDS = [
    f"check --only rules,contract,scanner jobs api scanned --format {name}"
    for name in ("sarif", "gitlab")
]

_KEYED_BY_DATA = {"largest", "types", "agent_lines", "misaddressed", "unreadable"}
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean"}


def subcommands(help_text):
    return re.findall(r"^  (\S+)", help_text.partition("\nCommands:\n")[2], re.MULTILINE)


def options(help_text):
    """List the flags, and each choice of a flag or a positional argument."""
    found = []
    row = r"^  (?:-\w, )?(--[\w-]+|[A-Z]+)(?: [<\[]([\w-]+(?:\|[\w-]+)+)[>\]])?"
    for name, choices in re.findall(row, help_text, re.MULTILINE):
        prefix = f"{name}=" if name.startswith("--") else ""
        found += [name] if prefix else []
        found += [prefix + choice for choice in choices.split("|") if choice]
    return found


def json_fields(text):
    """List each field as `path: type`, or as `path` if it is null."""
    return sorted(set(_fields(json.loads(text), "")))


def _fields(value, path):
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]")
    elif isinstance(value, dict) and path.rpartition(".")[2] not in _KEYED_BY_DATA:
        for key, item in value.items():
            kind = "" if item is None else f": {_TYPES.get(type(item), 'number')}"
            yield f"{path}.{key}{kind}"
            yield from _fields(item, f"{path}.{key}")


def missing_fields(released, current):
    """A field that was null may have any type now."""
    names = {field.partition(": ")[0] for field in current}
    return sorted(set(released) - set(current) - names)


def findings(report):
    return sorted({"{path} {oracle}/{rule} {severity}".format(**row) for row in report["findings"]})


def fingerprints(sarif, gitlab):
    results = json.loads(sarif)["runs"][0]["results"]
    return {
        "sarif": {row["ruleId"]: row["partialFingerprints"]["oracles/v1"] for row in results},
        "gitlab": {row["check_name"]: row["fingerprint"] for row in json.loads(gitlab)},
    }


def mcp_tools(listing):
    return {tool["name"]: _parameters(tool["inputSchema"]) for tool in listing["tools"]}


def _parameters(schema):
    accepted = []
    for name, parameter in schema.get("properties", {}).items():
        if "$ref" in parameter:
            parameter = schema["$defs"][parameter["$ref"].rpartition("/")[2]]
        for variant in parameter.get("anyOf", [parameter]):
            accepted.append(f"{name}: {variant['type']}")
            accepted += [f"{name}={choice}" for choice in variant.get("enum", [])]
    return {"accepts": accepted, "requires": schema.get("required", [])}
