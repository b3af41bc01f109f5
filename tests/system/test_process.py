import os
import threading

import pytest

from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.system import process
from oracles.system.deadline import Deadline
from tests.sandbox import eventually, is_alive


def shell(script, folder, deadline=None, stdin=b""):
    deadline = deadline or Deadline().within(60)
    command = ["/bin/sh", "-c", script]
    return process.run(
        command, cwd=folder, env={"PATH": os.defpath}, deadline=deadline, stdin=stdin
    )


def test_large_input_and_output_do_not_block_each_other(tmp_path):
    data = b"x" * 3_000_000
    assert shell("cat", tmp_path, stdin=data).stdout == data


def test_a_program_may_leave_its_input_unread(tmp_path):
    assert shell("echo done", tmp_path, stdin=b"x" * 3_000_000).output_text == "done\n"


def test_a_child_left_behind_neither_holds_us_nor_survives(tmp_path):
    child = int(shell("sleep 600 & echo $!", tmp_path).output_text)
    assert eventually(lambda: not is_alive(child))


def test_a_child_that_goes_on_printing_does_not_hold_us(tmp_path):
    assert shell("while :; do echo more; sleep 0.01; done & exit 3", tmp_path).status == 3


def test_abandoning_the_work_ends_the_whole_group(tmp_path):
    deadline, pid = Deadline(), tmp_path / "pid"

    def abandon():
        eventually(lambda: pid.exists() and pid.read_text())
        deadline.abandoned.set()

    threading.Thread(target=abandon).start()
    with pytest.raises(OutOfTimeError):
        shell("sleep 600 & echo $! > pid; wait", tmp_path, deadline)
    assert eventually(lambda: not is_alive(int(pid.read_text())))


def test_closing_its_pipes_does_not_free_a_program_from_the_deadline(tmp_path):
    with pytest.raises(OutOfTimeError):
        shell("exec >&- 2>&- <&-; sleep 600", tmp_path, Deadline().within(0.2))


def test_a_flood_of_output_is_an_error(tmp_path):
    with pytest.raises(OraclesError, match="printed more than 64 MB"):
        shell("cat /dev/zero", tmp_path)
