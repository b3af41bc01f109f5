import os

import pytest

from oracles.core.errors import OraclesError
from oracles.system import files, safe_write

TEXT = "name = 'café'\nsize = 2\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16", "utf-16-be", "utf-32"]
)
def test_any_ordinary_form_reads_as_the_same_text_and_is_written_back_alike(encoding, newline):
    data = TEXT.replace("\n", newline).encode(encoding)
    content = files.decode(data)
    assert content.text == TEXT
    assert content.encode(TEXT) == data


def test_a_fifo_is_refused_rather_than_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(files.UnreadableError, match="not a regular file"):
        files.read(tmp_path / "pipe")


def test_replacing_keeps_the_mode_and_the_symlink(tmp_path):
    target, link = tmp_path / "real", tmp_path / "link"
    target.write_bytes(b"old")
    target.chmod(0o751)
    link.symlink_to(target)

    safe_write.replace(link, b"new", expected=b"old")

    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o751)
    assert sorted(os.listdir(tmp_path)) == ["link", "real"]


@pytest.mark.parametrize(
    ("mode", "expected", "cause"),
    [
        (0o644, b"stale", "changed by something else"),
        (0o644, None, "changed"),
        (0o444, b"theirs", "read-only"),
    ],
)
def test_a_file_that_is_not_ours_to_replace_is_left_alone(tmp_path, mode, expected, cause):
    file = tmp_path / "file"
    file.write_bytes(b"theirs")
    file.chmod(mode)
    with pytest.raises(OraclesError, match=cause):
        safe_write.replace(file, b"ours", expected=expected)
    assert file.read_bytes() == b"theirs"
    assert os.listdir(tmp_path) == ["file"]
