"""A warm edit under a type-aware ESLint and prettier, beside running the two by hand."""

import shutil

from benchmarks import scene, timing
from tests import tools
from tests.sandbox import sandbox

ROUNDS = 20
FILES = ("src/ZodError.ts", "src/helpers/util.ts")


def project(box, parser_options):
    """zod's third version, under typescript-eslint's recommended type-checked rules."""
    del box.env["ORACLES_BUDGET_MS"]
    tools.provide_typed_eslint(box, parser_options)
    source = tools.package("zod") / "src/v3"
    shutil.copytree(source, box.root / "src", ignore=shutil.ignore_patterns("tests", "benchmarks"))
    for path in FILES:
        box.put(path, box.read(path) + "\nexport const ROUND = 0;\n")
    box.run("node_modules/.bin/prettier", "--write", "src", check=True)
    box.commit()


def measure(parser_options):
    with sandbox() as box:
        project(box, parser_options)
        print(f"\nWith {parser_options}; {scene.describe(box, FILES[0])}")
        box.oracles("daemon", "start", check=True)
        agent = scene.our_hook(box)
        edit, edit_import = (scene.editing(agent, path) for path in FILES)

        def by_hand():
            box.run("node_modules/.bin/prettier", "--check", FILES[0], check=True)
            assert "problems" in box.run("node_modules/.bin/eslint", FILES[0]).stdout

        def after_another_file():
            edit_import()
            return edit()

        contenders = {
            "by hand": lambda: timing.timed(by_hand),
            "a warm edit": edit,
            "after an edit of a file that it imports": after_another_file,
        }
        timing.table(timing.interleaved(contenders, ROUNDS, warm_up=5), "by hand")
        heard = agent.edit(FILES[0], "export const ROUND", "Promise.resolve();\nexport const ROUND")
        assert "no-floating-promises" in heard.agent, heard


if __name__ == "__main__":
    print(timing.machine())
    for options in ("projectService: true", "project: true"):
        measure(options)
