import subprocess
import sys
import textwrap
from pathlib import Path

from oracles.leaks.secrets import find

ROOT = Path(__file__).parents[3]


def run_fresh(script):
    command = [sys.executable, "-c", textwrap.dedent(script)]
    result = subprocess.run(command, cwd=ROOT, env={}, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def test_a_clean_text_does_not_load_detect_secrets():
    script = """
        import argparse, inspect, sys
        from oracles.leaks.secrets import baseline, find
        find(inspect.getsource(argparse) + "REGION_SOUTHEAST_ASIA_1 ghp_" + "x" * 36, "a.py")
        print("detect_secrets" in sys.modules)
    """
    assert run_fresh(script) == "False"


def test_concurrent_first_scans_agree_with_serial_ones_and_use_no_network():
    script = """
        import sys
        from concurrent.futures import ThreadPoolExecutor
        attempts = []
        def refuse(event, arguments):
            if event in {"socket.connect", "socket.getaddrinfo", "socket.sendto"}:
                attempts.append(event)
                raise OSError(event)
        sys.addaudithook(refuse)
        from oracles.leaks.secrets import find
        from oracles.leaks.secrets.tokens import warm
        from tests.leaks.secrets.samples import planted
        def scan(sample):
            return find(sample.text, sample.path)
        samples = list(planted(0))
        with ThreadPoolExecutor(8) as pool:
            concurrent = list(pool.map(scan, samples))
        warm()
        print(concurrent == [scan(sample) for sample in samples], attempts)
    """
    assert run_fresh(script) == "True []"


def test_the_finder_and_its_tests_hold_nothing_that_blocks():
    files = [*ROOT.glob("oracles/leaks/secrets/*.py"), *Path(__file__).parent.glob("*.py")]
    blocking = [
        (file.name, leak)
        for file in files
        for leak in find(file.read_text(), "source.py")
        if leak.blocks
    ]
    assert files
    assert blocking == []
