import json
import shutil

import pytest

from tests import tools
from tests.sandbox import places

LIB = "export function one(): number {\n  return 1;\n}\n"
CHANGED = "export function one(n: number): number {\n  return n;\n}\n"
DEBT = "export const old: string = 0;\n"
SOURCE = "packages/lib/src/index.ts"
BROKEN_CALLER = ("packages/app/src/main.ts", 2, "TS2554")
# The default libraries take longer to load than all the rest.
OPTIONS = {"strict": True, "skipLibCheck": True, "lib": ["es5"], "types": [], "module": "preserve"}

either_version = pytest.mark.parametrize("version", ["tsc", "tsc@5"])


def config(references=(), include=("src",), **options):
    listed = [{"path": path} for path in references]
    table = {"compilerOptions": OPTIONS | options, "include": include, "references": listed}
    return json.dumps(table)


def caller(name):
    return f'import {{ one }} from "{name}";\nexport const two = one() + 1;\n{DEBT}'


def single(box, version="tsc", **options):
    tools.provide(box, version)
    box.commit({"tsconfig.json": config(**options), "src/a.ts": LIB, "src/b.ts": caller("./a")})


def workspace(box, version="tsc", types="src/index.ts", references=(), **options):
    tools.provide(box, version)
    tools.link_workspace(box, lib="packages/lib", app="packages/app")
    app = {"name": "@acme/app", "dependencies": {"@acme/lib": "*"}}
    box.commit(
        {
            ".gitignore": "dist\n/packages/*/lib\n*.tsbuildinfo\n",
            "package.json": '{"workspaces": ["packages/*"]}',
            "packages/lib/package.json": json.dumps({"name": "@acme/lib", "types": types}),
            "packages/lib/tsconfig.json": config(**options),
            SOURCE: LIB,
            "packages/app/package.json": json.dumps(app),
            "packages/app/tsconfig.json": config(references, noEmit=True),
            "packages/app/src/main.ts": caller("@acme/lib"),
        }
    )


def checked(box, *args, **options):
    """Return the findings' locations, asserting that the run succeeded and wrote nothing."""
    files = tools.contents(box.root)
    report = box.check("--only=tsc", *args, **options)
    assert tools.endings(report) == [("ran", None)]
    assert tools.contents(box.root) == files
    return places(report)


@either_version
def test_an_untouched_caller_is_reported_in_characters_and_old_debt_is_not(box, version):
    single(box, version, composite=True, outDir="dist", listFiles=True, pretty=True)
    box.commit({"src/b.ts": caller("./a").replace("export", "/*😀*/ export", 1)})
    box.put("src/a.ts", CHANGED)
    (finding,) = box.check("--only=tsc")["findings"]
    assert (finding["path"], finding["line"], finding["column"]) == ("src/b.ts", 2, 26)
    assert box.git("status", "--short", "--ignored") == "M src/a.ts\n!! node_modules/"


def test_an_old_error_stays_old_when_the_type_that_it_quotes_gains_a_member(box):
    single(box)
    box.commit({"src/c.ts": "export const user = { home: { city: 1 } };\nuser.age;\n"})
    box.put("src/c.ts", "export const user = { id: 1, home: { city: 1 } };\nuser.age;\nuser.x;\n")
    (finding,) = box.check("--only=tsc")["findings"]
    assert finding["message"] == "Property 'x' does not exist on type '{…}'."


def test_a_renamed_file_is_reported_where_it_is_imported(box):
    single(box)
    box.git("mv", "src/a.ts", "src/c.ts")
    assert checked(box) == [("src/b.ts", 1, "TS2307")]


@either_version
def test_a_solution_is_checked_by_the_projects_that_it_lists(box, version):
    single(box, version)
    solution = (
        '{\n// As Vite makes it\n"files": [], "references": [{"path": "./tsconfig.app.json"},]}'
    )
    record = "./node_modules/.tmp/app.tsbuildinfo"
    app = config(noEmit=True, tsBuildInfoFile=record)
    box.commit({"tsconfig.json": solution, "tsconfig.app.json": app})
    box.put("src/a.ts", CHANGED)
    assert checked(box) == [("src/b.ts", 2, "TS2554")]


def test_a_caller_in_another_package_is_reported_and_an_unrelated_one_is_not_run(box):
    workspace(box)
    box.commit({"packages/other/tsconfig.json": "{", "packages/other/package.json": "{}"})
    box.put(SOURCE, CHANGED)
    assert checked(box) == [BROKEN_CALLER]


@either_version
@pytest.mark.parametrize(("out", "is_stale"), [("dist", False), ("lib", True)])
def test_a_reference_that_is_unbuilt_or_stale_is_built_separately(box, version, out, is_stale):
    options = {"composite": True, "outDir": out, "rootDir": "src"}
    workspace(box, version, f"{out}/index.d.ts", ["../lib"], **options)
    if is_stale:
        box.put(f"packages/lib/{out}/index.d.ts", "export declare function one(): number;\n")
    box.put(SOURCE, CHANGED)
    assert checked(box) == [BROKEN_CALLER]


def test_a_reference_that_is_built_beside_its_sources_forgets_a_deleted_file(box):
    tools.provide(box, "tsc")
    box.put("lib/tsconfig.json", config(composite=True))
    box.put("app/tsconfig.json", config(["../lib"]))
    box.commit({"lib/src/a.ts": LIB, "lib/src/b.ts": "", "app/src/c.ts": caller("../../lib/src/a")})
    box.put("lib/src/a.ts", CHANGED)
    assert checked(box) == [("app/src/c.ts", 2, "TS2554")]
    (box.root / "lib/src/a.ts").unlink()
    assert checked(box) == [("app/src/c.ts", 1, "TS2307")]


@either_version
def test_a_package_that_a_bundler_builds_is_checked_by_its_sources(box, version):
    workspace(box, version, "dist/index.d.mts", noEmit=True)
    box.put("packages/lib/dist/index.d.mts", "export declare function one(): number;\n")
    box.put(SOURCE, CHANGED)
    assert checked(box) == [BROKEN_CALLER]


def test_a_bundle_that_matches_no_source_is_a_skip(box):
    workspace(box, types="dist/bundle.d.ts", noEmit=True)
    box.put(SOURCE, CHANGED)
    assert "point the `types`" in tools.skip_reason(box.check("--only=tsc"))


def test_a_base_config_is_not_run_but_reaches_those_that_extend_it(box):
    tools.provide(box, "tsc")
    base = {"compilerOptions": OPTIONS | {"paths": {"@shared": ["./shared/a.ts"]}}}
    box.put("web/tsconfig.json", '{"extends": "../tsconfig", "include": ["src"]}')
    box.put("web/src/b.ts", f"{caller('@shared')}const unused = 1;\n")
    box.commit(
        {
            "tsconfig.json": json.dumps(base),
            "shared/a.ts": LIB,
            "odd/c.ts": "export {};\nlet n = 1;",
        }
    )
    base["compilerOptions"]["noUnusedLocals"] = True
    box.put("tsconfig.json", json.dumps(base))
    assert checked(box) == [("web/src/b.ts", 4, "TS6133")]
    box.commit()
    box.put("shared/a.ts", CHANGED)
    assert checked(box) == [("web/src/b.ts", 2, "TS2554")]


def test_a_manifest_alone_can_break_a_caller(box):
    workspace(box)
    box.put("packages/lib/package.json", '{"name": "@acme/lib", "types": "src/gone.ts"}')
    assert checked(box) == [("packages/app/src/main.ts", 1, "TS2307")]


def test_the_before_tree_has_the_ignored_file_that_the_code_imports(box):
    single(box)
    box.put("src/generated.ts", "export const n = 1;\n")
    uses = 'import { n } from "./generated";\nexport const s: string = n;\n'
    box.commit({".gitignore": "generated.ts", "src/c.ts": uses})
    box.put("src/a.ts", CHANGED)
    assert checked(box) == [("src/b.ts", 2, "TS2554")]


@either_version
def test_an_old_syntax_error_is_reported_as_hiding_the_rest_and_its_repair_reveals_no_debt(
    box, version
):
    single(box, version)
    box.commit({"src/c.ts": "const = 1;\n"})
    box.put("src/a.ts", f"{LIB}// more\n")
    assert "stopped at an existing error" in tools.skip_reason(box.check("--only=tsc"))
    box.put("src/c.ts", "export const n = 1;\n")
    assert "only changed lines" in tools.skip_reason(box.check("--only=tsc"))


def test_what_a_framework_generated_earlier_is_not_held_against_the_change(box):
    single(box, include=["src", ".next/types"])
    box.commit({".gitignore": ".next", ".next/types/page.ts": DEBT})
    box.put("src/a.ts", f"{LIB}// more\n")
    assert checked(box) == []


def test_staged_checks_the_index(box):
    workspace(
        box, "tsc", "dist/index.d.ts", ["../lib"], composite=True, outDir="dist", rootDir="src"
    )
    box.git("add", box.put(SOURCE, CHANGED))
    box.put(SOURCE, LIB)
    assert checked(box, "--staged") == [BROKEN_CALLER]


def test_a_nested_worktree_without_packages_is_checked_by_its_own_code(box):
    workspace(box)
    worktree = tools.nested_worktree(box)
    box.put(worktree / SOURCE, CHANGED)
    assert checked(box, cwd=worktree) == [BROKEN_CALLER]


def test_a_worktree_whose_packages_lead_to_the_main_checkout_is_skipped(box):
    workspace(box)
    box.put("pnpm-lock.yaml", "")
    worktree = tools.nested_worktree(box)
    (worktree / "node_modules").symlink_to(box.root / "node_modules")
    box.put(worktree / SOURCE, CHANGED)
    assert "run `pnpm install`" in tools.skip_reason(box.check("--only=tsc", cwd=worktree))


def test_a_workspace_that_is_not_linked_is_skipped(box):
    workspace(box)
    shutil.rmtree(box.root / "node_modules/@acme")
    box.put(SOURCE, CHANGED)
    assert "run `npm install`" in tools.skip_reason(box.check("--only=tsc"))


def test_json_that_is_imported_from_outside_the_project_is_an_input(box):
    tools.provide(box, "tsc")
    box.put("web/tsconfig.json", config(resolveJsonModule=True))
    box.put("web/src/a.ts", 'import rates from "../../data/rates.json";\nrates.euro;\n')
    box.commit({"data/rates.json": '{"euro": 1}'})
    box.put("data/rates.json", '{"yen": 1}')
    assert checked(box) == [("web/src/a.ts", 2, "TS2339")]


def test_an_excluded_project_is_not_compiled_through_a_reference(box):
    workspace(box, references=["../lib"], composite=True, outDir="dist")
    box.commit({"oracles.toml": '[oracle.tsc]\nexclude = ["packages/app/**"]\n'})
    box.commit({"packages/app/tsconfig.json": config(["../lib"], types=["not-installed"])})
    box.put(SOURCE, CHANGED + DEBT)
    assert checked(box) == [(SOURCE, 4, "TS2322")]
