import json
import random
import subprocess
import sys

import pytest

from oracles.leaks.secrets import baseline, find
from tests.leaks.secrets.samples import make, private_key, web_token


def files(seed):
    shapes = {
        "aws.py": 'connect\n"AKIA<U16>"\n',
        "azure.txt": "AccountName=a;AccountKey=<b86>==;\n",
        "discord.txt": "M<a25>.<u6>.<a38>\n",
        "github.txt": "one\nghp_<a36>\n",
        "gitlab.txt": "glpat-<a20>\n",
        "src/named.py": 'password = "<a20>"\n',
        "slack.txt": "xoxb-<d12>-<d13>-<a24>\n",
        "stripe.txt": "sk_live_<a99>\n",
        "url.txt": "postgres://app:<a20>@db.acme.io/app\n",
    }
    return {
        **{path: make(shape, seed) for path, shape in shapes.items()},
        "jwt.txt": web_token(random.Random(seed)) + "\n",
        "key.pem": private_key(random.Random(seed)) + "\n",
    }


OLD, NEW = files(0), files(1)


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for path, text in OLD.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    command = [sys.executable, "-m", "detect_secrets", "scan", "--no-verify", "--all-files"]
    return subprocess.check_output(command, cwd=folder, text=True, timeout=60)


def allowed(json_text, path, text):
    return [baseline.parse(json_text).allows(path, text, leak) for leak in find(text, path)]


@pytest.mark.parametrize("path", OLD)
def test_a_listed_secret_is_allowed(scanned, path):
    assert allowed(scanned, path, OLD[path]) == [True]


@pytest.mark.parametrize("path", OLD)
def test_a_new_secret_of_the_same_kind_is_not_allowed_before_or_after_it(scanned, path):
    assert not allowed(scanned, path, OLD[path] + NEW[path])[1]
    assert not allowed(scanned, path, NEW[path] + OLD[path])[0]
    assert allowed(scanned, path, "\n" + NEW[path]) == [False]


def test_a_listed_secret_may_move_within_its_file_but_not_to_another(scanned):
    assert allowed(scanned, "aws.py", "\n\n" + OLD["aws.py"]) == [True]
    assert allowed(scanned, "url.txt", OLD["aws.py"]) == [False]


@pytest.mark.parametrize("path", OLD)
def test_an_entry_audited_as_a_real_secret_allows_nothing(scanned, path):
    document = json.loads(scanned)
    document["results"][path][-1]["is_secret"] = True
    assert allowed(json.dumps(document), path, OLD[path]) == [False]


@pytest.mark.parametrize(
    ("json_text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", 'no "results"'),
        ('{"results": {"a.py": 1}}', "not a list"),
        ('{"results": {"a.py": [{}]}}', 'no "hashed_secret"'),
    ],
)
def test_a_bad_baseline_is_refused_with_the_cause(json_text, cause):
    with pytest.raises(ValueError, match=cause):
        baseline.parse(json_text)
