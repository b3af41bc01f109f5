import gzip
import io
import tarfile

import pytest

from tests.sandbox import github_token, places


def archive():
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as tar:
        tar.addfile(tarfile.TarInfo("empty.txt"))
    return data.getvalue()


@pytest.mark.parametrize("path", ["a.c", "db/up.sql", "Dockerfile", "style.scss"])
@pytest.mark.parametrize("padding", ["", "\n" * 9000])
def test_a_new_nul_byte_in_a_source_file_blocks(box, path, padding):
    box.put(path, f"{padding}first\nsec\0ond\n")
    report = box.check("--only=syntax")
    assert (report["status"], places(report)) == (1, [(path, len(padding) + 2, "nul-byte")])


def test_an_old_nul_byte_is_not_reported_and_hides_nothing(box):
    box.commit({"a.py": 'SEP = "\0"\n'})
    box.put("a.py", f'SEP = "\0"\nKEY = "{github_token()}"\nprint(missing)\n')
    assert places(box.check()) == [("a.py", 2, "github-token"), ("a.py", 3, "F821")]


def test_text_under_any_name_is_read_for_secrets_despite_a_nul(box, agent):
    box.commit({"hosts.list": "one.example.com\0two.example.com\n"})
    assert "github-token" in agent.bash(f"echo {github_token()} >> hosts.list", box.env).agent


def test_real_binaries_and_wide_encodings_are_no_finding(box):
    noise = gzip.compress("".join(map(str, range(9000))).encode(), mtime=0)
    box.put("a.tar", archive())
    box.put("a.gz", noise)
    box.put("video.ts", noise)
    box.put("install.sh", b"#!/bin/sh\n" + b"# licence\n" * 900 + noise)
    box.put("wide.sql", "select 1;\n".encode("utf-16"))
    assert box.check("--only=syntax,secrets")["findings"] == []
