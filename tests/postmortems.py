"""A bug, its fix and its rule, for the tests of `oracles rule`."""

import yaml

from tests.sandbox import BIN

BUG = """\
from payments import bank


def total(order):
    return order.net


def refund(order):
    bank.refund(order.id, total(order))
"""
FIXED = BUG.replace("import bank", "import audit, bank").replace(
    "    bank.refund", "    audit(order)\n    bank.refund"
)
MATCHER = """\
rule:
  kind: function_definition
  has: {pattern: bank.refund($$$), stopBy: end}
  not:
    has: {pattern: audit($$$), stopBy: end}
"""
RULE = f"id: audited\nlanguage: python\nseverity: error\nmessage: Not audited\n{MATCHER}"
RULE_FILE = ".oracles/rules/audited.yml"
EXAMPLES_FILE = ".oracles/rule-tests/audited-test.yml"


def fix(box, before=BUG, after=FIXED, path="shop/refunds.py"):
    box.commit({path: before})
    box.commit({path: after})
    return box.git("rev-parse", "HEAD")


def start(box, *options, language="python"):
    return box.oracles("rule", "new", "audited", f"--language={language}", *options)


def finish(box, file=RULE_FILE):
    box.put(file, box.read(file).replace("rule:\n  any: []\n", MATCHER).replace("TODO: ", ""))


def loaded(box, file):
    return yaml.safe_load(box.read(file))


def ast_grep(box, *arguments, **options):
    return box.run(BIN / "ast-grep", *arguments, **options)
