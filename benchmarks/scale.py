"""A clean edit in a file ten times as long, and an edit and a Stop among 70,000 files."""

from benchmarks import scene, timing
from tests.sandbox import sandbox

ROUNDS = 60
STOP_ROUNDS = 20
FILES = 70_000


def main():
    with sandbox() as small, sandbox() as large:
        for box in (small, large):
            scene.python_project(box)
        scene.add_module(small, "long.py", copies=10)
        for number in range(FILES):
            suffix = "md" if number % 50 == 0 else "py"
            large.put(f"p{number // 1000}/q{number // 25}/f{number}.{suffix}", f"# {number}\n")
        large.commit()
        print(timing.machine(), scene.describe(small, "long.py"), sep="\n")

        agents = {}
        for box in (small, large):
            box.oracles("daemon", "start", check=True)
            agents[box] = scene.our_hook(box)
            agents[box].send("SessionStart", source="startup")
        contenders = {
            "the usual": scene.editing(agents[small], "lexer.py"),
            "ten times the lines": scene.editing(agents[small], "long.py"),
            f"{FILES:,} files": scene.editing(agents[large], "lexer.py"),
        }
        timing.table(timing.interleaved(contenders, ROUNDS), "the usual")

        def stop():
            heard = agents[large].send("Stop")
            assert (heard.agent, heard.user) == ("", ""), heard
            return heard.seconds

        def reference():
            return timing.timed(lambda: large.git("status")) + timing.bare_python(large)()

        name = "`git status` and a bare Python start"
        idle = {"Stop, nothing changed": stop, name: reference}
        timing.table(timing.interleaved(idle, STOP_ROUNDS), name)


if __name__ == "__main__":
    main()
