"""Builds an oracle from a row, ours or the user's."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from oracles.checks.base import Formatter, Oracle, Sample, TextOracle, TreeOracle
from oracles.checks.derived import regenerates
from oracles.checks.rows import per_file, usage, whole_project
from oracles.checks.rows.row import FILES, Row, of_user
from oracles.config.settings import Settings


def oracles(settings: Settings) -> Iterator[Oracle]:
    for name, config in settings.oracles.items():
        if config.command is not None:
            yield from_row(of_user(name, config))


def from_row(row: Row) -> Oracle:
    common: dict[str, Any] = {
        "name": row.name,
        "plan": partial(usage.plan, row),
        "tempo": row.tempo,
    }
    if row.is_bundled:
        path, text = row.sample["path"], row.sample["good"]
        sample = Sample(path=path, text=text, is_listed_when_off=False, version_option="--help")
        common |= {"sample": sample, "package": row.package}
    if row.regenerates:
        inspect = partial(regenerates.inspect, row, whole_project.generate)
        return TreeOracle(**common, inspect=inspect, summarise=partial(regenerates.summarise, row))
    if row.scope == "project":
        oracle = TreeOracle(**common, inspect=partial(whole_project.inspect, row))
        if row.parser or row.pattern:
            return oracle
        return replace(oracle, summarise=partial(whole_project.merge_failures, row))
    if row.formats:
        return Formatter(
            **common,
            format=partial(per_file.format_text, row),
            command=row.fix_command or shlex.join(word for word in row.command if word != FILES),
            check_args=row.check_args,
            prints_text=FILES not in row.command,
        )
    return TextOracle(
        **common,
        inspect=partial(per_file.inspect, row),
        any_file=row.files in (("*",), ("**",)),
        reads_others=row.reads_others,
        needs_checkout=row.reads_others,
    )
