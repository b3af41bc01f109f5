"""A small project for each real language server, with a file to break and to fix."""

from dataclasses import dataclass, field, replace

from oracles.checks.base import Problem
from oracles.checks.lsp import lsp_oracle, select_server
from oracles.core.change import Source
from oracles.engine import project_loader
from oracles.hosts.registry import caller
from oracles.system.deadline import Deadline
from tests import tools
from tests.sandbox import BIN


@dataclass(frozen=True)
class Sample:
    tools: tuple
    path: str
    good: str
    bad: str
    files: dict = field(default_factory=dict)
    breaking: tuple = ()
    """Another file, and a text for it that breaks `good`."""

    def set_up(self, box):
        for name in self.tools:
            if name == "basedpyright-langserver":
                box.program(box.home / ".local/bin" / name, f"exec '{BIN / name}' \"$@\"")
            else:
                tools.provide(box, name)
        box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
        box.commit({**self.files, self.path: self.good})


def _python(config, *needs):
    good = 'from prices import total\n\nnote = "é😀"; print(total(1))\n'
    files = {**config, "prices.py": "def total(net: int) -> int:\n    return net\n"}
    breaking = ("prices.py", "def total(net: str) -> str:\n    return net\n")
    return Sample(needs, "cart.py", good, good.replace("(1)", '("1")'), files, breaking)


def _typescript(*needs):
    good = 'import { total } from "./prices";\n\nexport const sum = ["é😀", total(1)];\n'
    prices = "export function total(net: number): number {\n  return net;\n}\n"
    files = {"tsconfig.json": '{"compilerOptions": {"strict": true}}\n', "prices.ts": prices}
    breaking = ("prices.ts", prices.replace("number", "string"))
    return Sample(needs, "cart.ts", good, good.replace("(1)", '("1")'), files, breaking)


def _rust():
    good = "mod prices;\n\npub fn sum() -> u32 {\n    prices::total(1)\n}\n"
    prices = "pub fn total(net: u32) -> u32 {\n    net\n}\n"
    package = 'name = "cart"\nversion = "0.1.0"\n'
    files = {
        "Cargo.toml": f'[package]\n{package}edition = "2021"\n',
        "Cargo.lock": f"version = 4\n\n[[package]]\n{package}",
        "src/prices.rs": prices,
    }
    breaking = ("src/prices.rs", prices.replace("net: u32", "net: u32, _tax: u32"))
    needs = ("cargo", "rust-analyzer")
    return Sample(needs, "src/lib.rs", good, good.replace("(1)", "(1, 2)"), files, breaking)


def _go():
    good = "package cart\n\nvar Sum = total(1)\n"
    prices = "package cart\n\nfunc total(net int) int {\n\treturn net\n}\n"
    files = {"go.mod": "module example.com/cart\n\ngo 1.22\n", "prices.go": prices}
    breaking = ("prices.go", prices.replace("int", "string"))
    return Sample(("go", "gopls"), "cart.go", good, good.replace("(1)", '("1")'), files, breaking)


def _web(kind, good, bad):
    return Sample((f"vscode-{kind}-language-server",), f"page.{kind}", good, bad)


SAMPLES = {
    "ty": _python({"ty.toml": ""}),
    "basedpyright": _python(
        {"pyrightconfig.json": '{"typeCheckingMode": "standard"}'}, "basedpyright-langserver"
    ),
    "typescript": _typescript("tsc"),
    "typescript-language-server": _typescript("tsc@5", "typescript-language-server"),
    "tsserver": _typescript("tsc@5"),
    "rust-analyzer": _rust(),
    "gopls": _go(),
    "css": _web("css", "a { color: red; }\n", "a { color red; }\n"),
    "html": _web("html", "<style>a { color: red; }</style>\n", "<style>a { color red; }</style>\n"),
    "json": _web("json", '{"a": 1}\n', '{"a": }\n'),
}


def open_project(box):
    project = project_loader.open_project(box.root, box.root, box.env, caller(box.env))
    return replace(project, deadline=Deadline().within(180))


def errors(box, path, text=None):
    """What the file's server finds in `text`, or in the file as it is on the disk."""
    project = open_project(box)
    source = Source(path, box.read(path) if text is None else text)
    found = lsp_oracle.diagnose([source], select_server.for_questions(path, project), project)
    return [item for item in found if isinstance(item, Problem) or item.blocks]
