"""Documents for the tests to steer with."""

MARKER = "<!-- oracles: managed -->"

TICKET = f"""\
---
owner: human
---
# Refunds

## Need

Refund within a day.

## State

{MARKER}
Open.

### Detail

None.

## Traps

The bank is slow.
"""


def spec(paths="src/cart/**", rules="- RG-ACH-01 A cart holds one currency.", title="Purchase"):
    parts = {"Goal": "Sell.", "Actors": "", "Business rules": rules, "Journey": ""}
    parts |= {"Data model": "", "Integrations": "", "Edge cases": ""}
    body = "".join(f"\n## {name}\n\n{text}\n" for name, text in parts.items())
    return f'---\ntype: spec\npaths: ["{paths}"]\n---\n# {title}\n{body}'


def decision(title="Use cents", choice="Amounts are integers.", extra=""):
    return (
        f"---\ntype: decision\n{extra}---\n# {title}\n\n## Choice\n\n{choice}\n\n"
        "## Options rejected\n\n## Consequences\n\n## Revisit if\n"
    )


def record(title, status, day="2025-03-04"):
    """A decision as adr-tools lays it out."""
    return (
        f"# {title}\n\nDate: {day}\n\n## Status\n\n{status}\n\n## Context\n\nWe grew.\n\n"
        "## Decision\n\nDo it.\n\n## Consequences\n\nWork.\n"
    )
