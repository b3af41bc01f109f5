"""Counts the mistakes that turn a real project's CI red and are caught before the turn ends."""

import argparse
import textwrap
from collections import defaultdict

from benchmarks import timing
from benchmarks.ci_red import cases, checkout
from benchmarks.ci_red.contenders import SET_UPS
from benchmarks.ci_red.projects import PROJECTS


def main():
    options = _options()
    print(timing.machine())
    set_ups = options.set_up or list(SET_UPS)
    rows, totals = defaultdict(dict), defaultdict(list)
    for project in PROJECTS:
        if options.project and project.name not in options.project:
            continue
        copy = checkout.prepare(project)
        drawn = cases.draw(copy, options.seed)
        chosen = [case for case in drawn if not options.kind or case.kind in options.kind]
        for name in set_ups:
            results = SET_UPS[name](copy, chosen)
            _list(f"{project.name}, {name}", results, options.verbose)
            rows[f"{project.name} {project.version}"][name] = results
            totals[name] += results
    print(f"\n| Caught; correct changes blocked | {' | '.join(set_ups)} |")
    print("|---|" + "--:|" * len(set_ups))
    for title, row in (rows | {"in all": totals}).items():
        print(f"| {title} | {' | '.join(map(_cell, row.values()))} |")


def _options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ci_red", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--project", action="append", choices=[item.name for item in PROJECTS])
    parser.add_argument("--set-up", action="append", choices=SET_UPS)
    parser.add_argument("--kind", action="append", help="play only the cases of this mutator")
    parser.add_argument("--verbose", action="store_true", help="show what each case was told")
    return parser.parse_args()


def _list(title, results, is_verbose):
    for result in results:
        if result.is_right and not is_verbose:
            continue
        case = result.case
        wrong = "MISSED" if case.red_command else "BLOCKED"
        verdict = "right" if result.is_right else wrong
        ci = f"`{case.red_command}` fails" if case.red_command else "CI passes"
        print(f"{title}: {verdict} {case.kind} in {', '.join(case.edits)}; {ci}", flush=True)
        if result.said:
            print(textwrap.indent(result.said, "    "), flush=True)


def _cell(results):
    if not results:
        return "no hooks"
    caught = [result.is_right for result in results if result.case.red_command]
    blocked = [not result.is_right for result in results if not result.case.red_command]
    share = sum(caught) / max(len(caught), 1)
    return f"{sum(caught)} of {len(caught)} ({share:.0%}); {sum(blocked)} of {len(blocked)}"


if __name__ == "__main__":
    main()
