"""Makes the mistakes. Each mutator yields every edit of its kind, and a seed picks among them.

They know a language, but no project and no oracle. Whether an edit is a mistake is up to CI.
"""

from itertools import pairwise

_PROSE = ("*.md", "*.rst")
_WRONG_OPERATORS = {
    "==": "!=",
    "!=": "==",
    "===": "!==",
    "!==": "===",
    "<": "<=",
    ">": ">=",
    "+": "-",
    "<=": "<",
    ">=": ">",
    "and": "or",
    "or": "and",
    "&&": "||",
    "||": "&&",
}
_MISSPELLINGS = {"the": "teh", "with": "wiht", "which": "whcih", "return": "retrun"}


def undefined_name(sources):
    for name in sources.in_functions(
        kind="identifier", inside={"kind": sources.language.arguments}
    ):
        yield name.replace(name.text + "s")


def unknown_attribute(sources):
    for member in sources.in_functions(kind=sources.language.member):
        yield member.replace(member.text + "s")


def unused_import(sources):
    for statement in sources.imports():
        if "__future__" not in statement.text:
            yield statement.precede(sources.language.unused_import)


def unused_variable(sources):
    return (place.precede(sources.language.unused_variable) for place in sources.returns())


def import_order(sources):
    for first, second in pairwise(sources.imports()):
        pair = f"{first.text}\n{second.text}"
        if pair in first.source:
            yield {first.path: first.source.replace(pair, f"{second.text}\n{first.text}", 1)}


def missing_module(sources):
    return (place.precede(sources.language.missing_module) for place in sources.returns())


def missing_name(sources):
    return (place.precede(sources.language.missing_name) for place in sources.returns())


def formatting(sources):
    project = sources.project
    return sources.substitute(r"^( +[\w. ]+) = ", r"\1=", project.sources, project.tests)


def trailing_space(sources):
    return sources.substitute(r"\w\.$", r"\g<0> ", *_PROSE)


def long_line(sources):
    remark = f"{sources.language.comment} {'This is the result that the caller expects. ' * 3}"
    return (place.precede(remark.strip()) for place in sources.returns())


def dropped_bracket(sources):
    for arguments in sources.in_functions(kind=sources.language.arguments):
        yield arguments.replace(arguments.text[:-1])


def debugging_left_in(sources):
    return (place.precede(sources.language.debugging) for place in sources.returns())


def wrong_type(sources):
    source = sources.project.sources
    yield from sources.substitute(r"(: |-> )str\b(?=[,):\n])", r"\1int", source)
    yield from sources.substitute(r"(: |-> )(int|bool)\b(?=[,):\n])", r"\1str", source)
    yield from sources.substitute(r": string\b", ": number", "*.ts")


def changed_signature(sources):
    for function in sources.functions():
        parameters = function.field("parameters")
        if parameters.text != "()" and "\n" not in parameters.text:
            yield parameters.replace(f"({sources.language.extra_parameter}, {parameters.text[1:]}")


def renamed_without_callers(sources):
    for function in sources.functions():
        name = function.field("name")
        yield name.replace(name.text + "2")


def deleted_function(sources):
    for function in sources.functions():
        before, _, after = function.source.partition(function.text)
        yield {function.path: (before.rstrip(" ") + after.lstrip("\n")).rstrip() + "\n"}


def deleted_module(sources):
    return ({path: None} for path, _ in sources.files(sources.project.sources))


def dropped_statement(sources):
    for statement in sources.in_functions(kind="expression_statement", regex=r"^\w"):
        before, _, after = statement.source.partition(statement.text + "\n")
        yield {statement.path: before.rstrip(" ") + after}


def wrong_constant(sources):
    for number in sources.find(kind=sources.language.number, regex=r"^\d+$"):
        yield number.replace(str(int(number.text) + 1))
    for truth in sources.find(kind="true"):
        yield truth.replace("False" if truth.text.istitle() else "false")
    for string in sources.find(kind="string", regex=r"""^b?["'][\w -]+["']$"""):
        yield string.replace(string.text[:-2] + string.text[-1])


def wrong_operator(sources):
    for function in sources.functions():
        for node in function.node.find_all(regex=r"^([=!<>+&|]+|and|or)$"):
            if node.text() in _WRONG_OPERATORS:
                yield function.at(node).replace(_WRONG_OPERATORS[node.text()])


def negated_condition(sources):
    for statement in sources.in_functions(kind="if_statement"):
        condition = statement.field("condition")
        yield condition.replace(sources.language.negation.format(condition.text))


def wrong_return(sources):
    return (place.replace(f"return {sources.language.nothing}") for place in sources.returns())


def failing_test(sources):
    return sources.append(sources.language.test.format(total=5), sources.project.tests)


def bare_function(sources):
    return sources.append(sources.language.bare_function, sources.project.sources)


def misspelling(sources):
    for right, wrong in _MISSPELLINGS.items():
        yield from sources.substitute(f" {right} ", f" {wrong} ", *_PROSE)


def broken_yaml(sources):
    return sources.substitute(r"^( +[\w-]+): (?=\w)", r"\1: [", "*.yml", "*.yaml")


def broken_manifest(sources):
    return sources.substitute(r'"(,?)$', r"\1", "pyproject.toml", "package.json")


def broken_markdown(sources):
    return sources.substitute(r"^```\n", "", "*.md")


def unlocked_dependency(sources):
    yield from sources.substitute(
        r"^dynamic = ", r'dependencies = ["idna"]\n\g<0>', "pyproject.toml"
    )
    yield from sources.substitute(
        r'"devDependencies": {', r'\g<0>\n    "ms": "^2",', "package.json"
    )


MUTATORS = (
    undefined_name,
    unknown_attribute,
    unused_import,
    unused_variable,
    import_order,
    missing_module,
    missing_name,
    formatting,
    trailing_space,
    long_line,
    dropped_bracket,
    debugging_left_in,
    wrong_type,
    changed_signature,
    renamed_without_callers,
    deleted_function,
    deleted_module,
    dropped_statement,
    wrong_constant,
    wrong_operator,
    negated_condition,
    wrong_return,
    failing_test,
    bare_function,
    misspelling,
    broken_yaml,
    broken_manifest,
    broken_markdown,
    unlocked_dependency,
)
