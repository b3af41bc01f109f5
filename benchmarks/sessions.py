"""`oracles sessions list` on transcripts of 50 to 200 MB: memory, time and the progress bar."""

import json
import os
import re
import subprocess
import tempfile
import time

from benchmarks import timing
from tests.e2e.client import bash, edit
from tests.sandbox import BIN, sandbox
from tests.transcripts.recording import read, record, transcript

SIZES_MB = (50, 100, 200)
ROUNDS = 3
MEMORY_LIMIT_MB = 150
_IDS = re.compile(r'"(msg|toolu)_')


def grow(file, rows, megabytes):
    """Repeats a real session's rows under new ids, and returns how many copies that took."""
    text = "".join(rows)
    copies = 0
    with file.open("w") as stream:
        while stream.tell() < megabytes * 10**6:
            copies += 1
            stream.write(_IDS.sub(rf'"\1_{copies}_', text))
    return copies


def run_at_terminal(box):
    """Returns the report, CPU seconds, peak megabytes and the percentages that the bar showed."""
    screen, terminal = os.openpty()
    with tempfile.TemporaryFile() as report:
        command = subprocess.Popen(
            [BIN / "oracles", "sessions", "list", "--format=json"],
            cwd=box.root,
            env=box.env | {"TERM": "xterm"},
            stdout=report,
            stderr=terminal,
        )
        os.set_blocking(screen, False)
        shown, pid = b"", 0
        while not pid:
            time.sleep(0.02)
            try:
                shown += os.read(screen, 65536)
            except BlockingIOError:
                pid, command.returncode, usage = os.wait4(command.pid, os.WNOHANG)
        os.close(screen)
        os.close(terminal)
        assert command.returncode == 0, shown
        report.seek(0)
        (session,) = json.load(report)["sessions"]
    megabytes = usage.ru_maxrss / (10**6 if os.uname().sysname == "Darwin" else 10**6 / 1024)
    return session, usage.ru_utime + usage.ru_stime, megabytes, set(re.findall(rb"\d+%", shown))


def main():
    print(timing.machine())
    print("\n| rows | size | model calls | CPU | CPU ÷ size | peak memory | steps of the bar |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with sandbox() as box:
        file = box.put("app.py", "".join(f"value_{n} = {n}\n" for n in range(200)))
        steps = [read(file), edit(file, "value_0 = 0", "value_0 = 1"), bash("cat app.py")]
        recording = record(box, "Change the first value", *steps)
        file = transcript(box, recording)
        rows = [line.decode() for line in file.read_bytes().splitlines(keepends=True)]
        replies = [row for row in rows if json.loads(row)["type"] == "assistant"]
        for name, kept in (("as the client writes them", rows), ("replies only", replies)):
            for size in SIZES_MB:
                calls = grow(file, kept, size) * recording.calls
                runs = [run_at_terminal(box) for _ in range(ROUNDS)]
                session, seconds, _, percentages = min(runs, key=lambda run: run[1])
                peak = max(run[2] for run in runs)
                print(
                    f"| {name} | {size} MB | {calls:,} | {seconds:.1f} s "
                    f"| {seconds / size * 1000:.0f} ms/MB | {peak:.0f} MB | {len(percentages)} |"
                )
                assert session["model_calls"] == calls
                assert peak < MEMORY_LIMIT_MB
            assert percentages


if __name__ == "__main__":
    main()
