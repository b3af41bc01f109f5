"""Makes changes that are meant to be correct. One counts only if CI stays green."""

import re
from pathlib import PurePosixPath


def new_comment(sources):
    remark = f"{sources.language.comment} Callers rely on this."
    return (place.precede(remark) for place in sources.returns())


def new_paragraph(sources):
    return sources.append("\nPlease report any problem in the issue tracker.\n", "R[Ee]*.*")


def new_description(sources):
    return sources.substitute(
        r'^(description = |  "description": )".*"',
        r'\1"A small library"',
        "pyproject.toml",
        "package.json",
    )


def passing_test(sources):
    return sources.append(sources.language.test.format(total=4), sources.project.tests)


def new_module_with_test(sources):
    language, package = sources.language, PurePosixPath(sources.project.sources).parent
    test = language.module_test.format(package=package.name or ".")
    yield {
        str(package / f"doubling{language.suffix}"): language.module,
        sources.project.tests.replace("*", "doubling"): test,
    }


def renamed_variable(sources):
    for function in sources.functions():
        for name in re.findall(r"^ +(?:const |let )?(\w+) = ", function.text, re.MULTILINE):
            uses = function.node.find_all(kind="identifier", regex=f"^{name}$")
            yield function.replace(function.node.commit_edits([use.replace("val") for use in uses]))


def renamed_with_callers(sources):
    for function in sources.functions():
        name = function.field("name").text
        if name.startswith("__"):
            continue
        word = re.compile(rf"\b{name}\b")
        # The definition comes first, as an agent would write it.
        texts = {function.path: function.source} | sources.texts
        yield {
            path: word.sub(f"{name}2", text) for path, text in texts.items() if word.search(text)
        }


def swapped_functions(sources):
    for function in sources.functions():
        following = function.node.next()
        if following and following.kind() == sources.language.function:
            before, _, rest = function.source.partition(function.text)
            gap, _, after = rest.partition(following.text())
            yield {function.path: before + following.text() + gap + function.text + after}


def renamed_test(sources):
    return sources.substitute(r"^(def test_|test\(')", r"\1a_", sources.project.tests)


MUTATORS = (
    new_comment,
    new_paragraph,
    new_description,
    passing_test,
    new_module_with_test,
    renamed_variable,
    renamed_with_callers,
    swapped_functions,
    renamed_test,
)
