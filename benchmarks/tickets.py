"""What the gate costs in a second ticket's worktree, when dependencies dominate a Rust build."""

from benchmarks import timing
from tests import tools
from tests.sandbox import sandbox

ROUNDS = 3
DEPENDENCIES = 24
CRATES = 4
LIBRARY = "crates/part0/src/lib.rs"


def manifest(name, dependencies=()):
    package = f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n'
    return "\n".join([package, "[dependencies]", *dependencies, ""])


def code(types):
    return "".join(
        f"#[derive(Clone, Debug, Default, Hash, PartialEq, PartialOrd)]\n"
        f"pub struct Row{n} {{\n    pub id: u64,\n    pub tags: Vec<String>,\n}}\n"
        for n in range(types)
    )


def commit_workspace(box):
    """Generated crates, with a folder in place of the registry."""
    tools.provide(box, "cargo", "cargo-clippy")
    registry, names = box.folder / "registry", [f"library{n}" for n in range(DEPENDENCIES)]
    for name in names:
        box.put(registry / name / "Cargo.toml", manifest(name))
        box.put(registry / name / "src/lib.rs", code(600))
        box.put(registry / name / ".cargo-checksum.json", '{"files": {}}')
    for n in range(CRATES):
        needs = [f'{name} = "1"' for name in names]
        needs += [f'part{n - 1} = {{ path = "../part{n - 1}" }}'] if n else []
        box.put(f"crates/part{n}/Cargo.toml", manifest(f"part{n}", needs))
        box.put(f"crates/part{n}/src/lib.rs", f"pub const TRIES: u32 = 1;\n{code(100)}")
    source = f'[source.crates-io]\nreplace-with = "here"\n[source.here]\ndirectory = "{registry}"\n'
    box.put(".cargo/config.toml", source)
    box.put("Cargo.toml", '[workspace]\nresolver = "2"\nmembers = ["crates/*"]\n')
    box.run("cargo", "generate-lockfile", "--offline", check=True)
    box.commit()
    return names


def one_night(times):
    with sandbox() as box:
        names = commit_workspace(box)
        box.oracles("daemon", "start", check=True)

        def build(*options):
            command = ("cargo", "clippy", "--offline", f"--target-dir={box.folder}/target")
            return timing.timed(lambda: box.run(*command, *options, check=True))

        dependencies = build(*(f"--package={name}" for name in names))
        seconds = [dependencies, dependencies + build("--workspace", "--all-targets")]
        for number in (1, 2):
            tree = box.folder / f"ticket{number}"
            box.git("worktree", "add", "--quiet", tree)
            agent = box.hooked_agent(tree)
            agent.edit(LIBRARY, "= 1", '= "many"')
            heard = agent.send("Stop")
            assert "E0308" in heard.agent, heard
            seconds.append(heard.seconds)
    for name, value in zip(times, seconds, strict=True):
        times[name].append(value * 1000)


def main():
    print(timing.machine())
    times = {name: [] for name in ("dependencies", "a cold build", "first gate", "second gate")}
    for _ in range(ROUNDS):
        one_night(times)
    for pair in (("a cold build", "dependencies"), ("first gate", "second gate")):
        timing.table({name: times[name] for name in pair}, pair[0])


if __name__ == "__main__":
    main()
