import hashlib

import pytest

from tests.sandbox import github_token, places

OLD = "print(old_debt)\n"
NEW = OLD + "print(fresh)\n"
ONLY_THE_NEW = [("a.py", 2, "F821")]


def use_filter(box, name, clean, smudge, attributes=".gitattributes"):
    box.put(attributes, f"a.py filter={name}\n")
    box.git("config", f"filter.{name}.clean", clean)
    box.git("config", f"filter.{name}.smudge", smudge)


def pointer(text):
    name = hashlib.sha256(text.encode()).hexdigest()
    return (
        name,
        f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize {len(text)}\n",
    )


def lose(box, revision):
    blob = box.git("rev-parse", revision)
    (box.root / ".git/objects" / blob[:2] / blob[2:]).unlink()


def failures(report):
    return " ".join(row["reason"] for row in report["outcomes"] if row["status"] == "failed")


@pytest.mark.parametrize(
    "attributes", [".gitattributes", ".git/info/attributes", "../home/.config/git/attributes"]
)
def test_every_way_to_check_reads_a_file_through_its_filter(box, agent, attributes):
    use_filter(box, "coded", "base64", "base64 -d", attributes)
    box.commit({"a.py": OLD})
    told = agent.bash("echo 'print(fresh)' >> a.py", box.env).agent
    assert "fresh" in told
    assert "old_debt" not in told
    assert places(box.check()) == ONLY_THE_NEW
    box.git("add", "a.py")
    assert places(box.check("--staged")) == ONLY_THE_NEW
    box.commit()
    assert places(box.check("--base=HEAD~")) == ONLY_THE_NEW


@pytest.mark.parametrize("attribute", ["ident", "working-tree-encoding=SHIFT-JIS"])
def test_a_file_that_git_converts_is_unchanged_when_only_touched(box, attribute):
    text = "# $Id$ 価格\n".encode("shift-jis")
    box.commit({".gitattributes": f"a.py {attribute}\n", "a.py": text})
    (box.root / "a.py").unlink()
    box.git("checkout", "a.py")
    box.run("touch", "-t", "200101010000", "a.py", check=True)
    assert box.check()["outcomes"] == []


def test_an_lfs_object_comes_from_the_local_store_and_is_never_downloaded(box):
    name, text = pointer(OLD)
    use_filter(box, "lfs", "cat", f"touch {box.folder}/downloaded")
    box.commit({"a.py": text})
    box.put("a.py", NEW)
    report = box.check()
    assert report["status"] == 2
    assert "git lfs fetch" in failures(report)

    box.put(f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}", OLD)
    assert places(box.check()) == ONLY_THE_NEW
    assert not (box.folder / "downloaded").exists()


def test_lfs_files_that_were_not_downloaded_are_no_finding(box):
    box.commit({"a.json": pointer("1")[1], "logo.png": pointer("2")[1]})
    box.put("b.json", pointer("3")[1])
    (box.root / "logo.png").unlink()
    assert box.check()["status"] == 0


def test_a_secret_may_go_in_a_file_that_git_really_encrypts(box):
    box.commit({".gitattributes": "a.py filter=git-crypt\n"})
    box.put("a.py", f'KEY = "{github_token()}"\n')
    assert box.check()["status"] == 1
    use_filter(box, "git-crypt", "base64", "base64 -d")
    assert box.check()["status"] == 0


def test_a_file_whose_earlier_text_is_lost_is_checked_as_new_and_fails_the_check(box):
    box.commit({"a.py": "x = 1\n", "gone.py": "y = 1\n"})
    (box.root / "gone.py").unlink()
    box.commit({"a.py": "x = fresh\n"})
    lose(box, "HEAD~:a.py")
    lose(box, "HEAD~:gone.py")
    report = box.check("--base=HEAD~")
    assert (report["status"], places(report)) == (2, [("a.py", 1, "F821")])
    assert "a.py was checked" in failures(report)
    assert "gone.py" in failures(report)


def test_a_partial_clone_fails_the_check_and_fetches_nothing(box):
    box.commit({"a.py": "x = 1\n", "b.py": OLD * 9})
    box.git("mv", "b.py", "c.py")
    box.commit({"a.py": "x = fresh\n", "c.py": OLD * 8})
    box.git("config", "uploadpack.allowFilter", "true")
    clone = box.folder / "clone"
    box.git("clone", "--filter=blob:none", box.root.as_uri(), clone)
    objects = box.git("count-objects", "-v", cwd=clone)
    report = box.check("--base=HEAD~", cwd=clone)
    assert report["status"] == 2
    assert ("a.py", 1, "F821") in places(report)
    assert "partial" in failures(report)
    assert box.git("count-objects", "-v", cwd=clone) == objects
