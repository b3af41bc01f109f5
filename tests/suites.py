"""Runs the `tests` oracle in a sandbox."""


def check(box, *args):
    return box.check("--only=tests", *args)


def edit(box, path, old, new):
    assert old in box.read(path)
    box.put(path, box.read(path).replace(old, new))


def configure(box, *suites):
    box.personal(f"[oracle.tests]\nenabled = true\nsuites = [{', '.join(suites)}]\n")


def messages(report):
    return "\n".join(finding["message"] for finding in report["findings"])


def passes(report):
    assert (report["findings"], [item["status"] for item in report["outcomes"]]) == ([], ["ran"])
    return True
