"""Follows npm, pnpm, Yarn, Bun and the runners built on them into the scripts of package.json."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch

from oracles.adopt.project_files import ProjectFiles, as_list
from oracles.adopt.steps import Command, Step
from oracles.checks import argv
from oracles.core.tables import Table

_FOLDER = "--prefix -C --dir --cwd"
_FILTER = "--filter -F --workspace --scope --include --projects"
_EVERYWHERE = {"-r", "--recursive", "--workspaces", "-ws", "--ws"}
_VALUED = f"{_FOLDER} {_FILTER} --workspace-concurrency --reporter --loglevel"
_OWN_COMMANDS = {"install", "i", "add", "audit", "publish", "pack", "version", "config"}
_OWN_COMMANDS |= {"dedupe", "cache", "store", "set", "link", "why", "update", "outdated"}
_OWN_COMMANDS |= {"pnpm ci", "bun ci", "bun test", "bun build"}
_LINT_STAGED = (".lintstagedrc", ".lintstagedrc.json", ".lintstagedrc.yaml", ".lintstagedrc.yml")
_JS_ENTRY = re.compile(r"""["']([^"'\n]*\*[^"'\n]*)["']\s*:\s*(\[[^\]]*\]|["'][^\n]*["'])""")


def package_manager(command: Command, project: ProjectFiles) -> list[Step] | None:
    manager, *args = command.words
    if manager == "npm":
        # npm takes its own options from anywhere before a "--".
        end = args.index("--") if "--" in args else len(args)
        own = ["--workspace" if arg == "-w" else arg for arg in args[:end]]
        words = [word for word in argv.without(own, valued=_VALUED) if word[:1] != "-"]
        words += args[end + 1 :]
    else:
        own, words = argv.leading(_without_yarn_workspaces(args), _VALUED.split())
    is_run = words[:1] in (["run"], ["run-script"])
    is_exec = words[:1] in (["exec"], ["x"], ["dlx"])
    if is_run or is_exec:
        more, words = argv.leading(words[1:], _VALUED.split())
        own += more
    if not words or not (is_run or is_exec or _is_shorthand(manager, words[0])):
        return None

    step = command.step
    for folder in argv.values(own, _FOLDER):
        step = step.inside(folder)
    places, filters = [step], argv.values(own, _FILTER)
    if filters or _EVERYWHERE & set(own):
        places = _members(step, filters, project)
    if not is_exec and any(words[0] in scripts(place, project) for place in places):
        extra = [word for word in words[1:] if word != "--"]
        return [found for place in places for found in _script(place, words[0], extra, project)]
    is_program = is_exec or (manager != "npm" and "--if-present" not in own)
    return [place.running_words(["npx", *words]) for place in places] if is_program else None


def _is_shorthand(manager: str, word: str) -> bool:
    if manager == "npm":
        return word == "test"
    return word not in _OWN_COMMANDS and f"{manager} {word}" not in _OWN_COMMANDS


def _without_yarn_workspaces(args: list[str]) -> list[str]:
    match args:
        case ["workspace", name, *rest]:
            return ["--filter", name, *rest]
        case ["workspaces", "foreach", *rest] | ["workspaces", *rest]:
            return ["--recursive", *rest]
    return args


def monorepo_runner(command: Command, project: ProjectFiles) -> list[Step] | None:
    """Follow turbo, lerna or nx, which run the named scripts in each package."""
    args = list(command.words[1:])
    args = args[: args.index("--")] if "--" in args else args
    names = [arg.rpartition("=")[2].split(",") for arg in argv.without(args, valued=_FILTER)]
    members = _members(command.step, argv.values(args, _FILTER), project)
    root_tasks = project.text(command.step.path("turbo.json"))
    found: list[Step] = []
    for name in as_list(names):
        for place in [*members, command.step] if f'"//#{name}"' in root_tasks else members:
            found += _script(place, name, [], project)
    return found or None


def run_all(command: Command, project: ProjectFiles) -> list[Step]:
    """Follow npm-run-all, whose arguments are patterns for the names of scripts."""
    patterns = [word.split()[0] for word in command.words[1:] if word.strip()]
    names = [n for p in patterns for n in scripts(command.step, project) if fnmatch(n, p)]
    return [step for name in names for step in _script(command.step, name, [], project)]


def concurrently(command: Command, project: ProjectFiles) -> list[Step]:
    valued = "-n --names -c --prefix-colors -p --prefix -m --max-processes -s --success"
    words = [word for word in argv.without(command.words[1:], valued=valued) if word[:1] != "-"]
    lines = (re.sub(r"^(?:npm|pnpm|yarn|bun):([^(\s]+).*", r"run-s '\1'", word) for word in words)
    return [command.step.running(line) for line in lines]


def lint_staged(command: Command, project: ProjectFiles) -> list[Step] | None:
    step = command.step
    config: Table = _manifest(step, project).get("lint-staged", {})
    if path := project.first(step.folder, *_LINT_STAGED):
        config = project.yaml(path)
    for path in project.glob(step.path("{.lintstagedrc,lint-staged.config}.{js,mjs,cjs,ts}")):
        entries = _JS_ENTRY.findall(project.text(path))
        config = {glob: re.findall(r"""["']([^"']+)["']""", value) for glob, value in entries}
    return [
        step.running(f"{line} {shlex.quote(glob if '/' in glob else f'**/{glob}')}")
        for glob, lines in config.items()
        for line in as_list(lines)
    ] or None


def scripts(step: Step, project: ProjectFiles) -> Table:
    return dict(_manifest(step, project).get("scripts", {}))


def _manifest(step: Step, project: ProjectFiles) -> Table:
    return project.json(step.path("package.json"))


def _script(step: Step, name: str, extra: Sequence[str], project: ProjectFiles) -> Iterator[Step]:
    known = scripts(step, project)
    for stage in (f"pre{name}", name, f"post{name}"):
        if name in known and stage in known:
            yield step.running(f"{known[stage]} {shlex.join(extra if stage == name else ())}")


def _members(step: Step, filters: Sequence[str], project: ProjectFiles) -> list[Step]:
    """Move `step` into each package of the workspace that `filters` select."""
    listed = _manifest(step, project).get("workspaces", [])
    globs = [
        *as_list(listed.get("packages") if isinstance(listed, dict) else listed),
        *as_list(project.yaml(step.path("pnpm-workspace.yaml")).get("packages")),
        *as_list(project.json(step.path("lerna.json")).get("packages")),
    ]
    gone = [step.path(glob[1:]) for glob in globs if glob.startswith("!")]
    manifests = (path for glob in globs for path in project.glob(step.path(f"{glob}/package.json")))
    folders = [posixpath.dirname(path) for path in dict.fromkeys(manifests)]
    members = [step.inside(f"/{f}") for f in folders if not any(fnmatch(f, glob) for glob in gone)]

    def is_selected(member: Step, selector: str) -> bool:
        pattern = selector.replace("...", "").strip("!^{}")
        name = _manifest(member, project).get("name", "")
        is_named = fnmatch(name, pattern) or name.endswith(f"/{pattern}")
        return is_named or fnmatch(member.folder, step.path(pattern))

    # A selector in brackets names the packages that changed, which may be any.
    wanted = [f for f in filters if not f.startswith("!") and "[" not in f] or ["*"]
    return [
        member
        for member in members
        if any(is_selected(member, selector) for selector in wanted)
        and not any(is_selected(member, f) for f in filters if f.startswith("!"))
    ]
