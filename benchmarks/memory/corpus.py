"""Real documents, fetched from packages when the benchmark runs. Each corpus is {path: text}."""

import csv
import gzip
import json
import re
import subprocess
import tarfile
import tempfile
import textwrap
from pathlib import Path

from tests.sandbox import BIN

NPM = "npm@10.9.2"
DEBIAN = "debian-reference-fr"


def english():
    """The manual of npm."""
    with tempfile.TemporaryDirectory() as folder:
        _run(folder, "npm", "pack", "--ignore-scripts", NPM)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as tar:
            return {
                item.name.replace("package/docs/content", "docs"): tar.extractfile(item)
                .read()
                .decode()
                for item in tar
                if item.name.startswith("package/docs/content/") and item.name.endswith(".md")
            }


def french():
    """The Debian Reference, a document for each section. A few sections are not translated."""
    with tempfile.TemporaryDirectory() as folder:
        _run(folder, "apt-get", "download", DEBIAN)
        _run(folder, "dpkg-deb", "--extract", next(Path(folder).glob("*.deb")), ".")
        book = gzip.decompress(next(Path(folder).rglob("*.fr.txt.gz")).read_bytes()).decode()
    book = book[book.rindex("\nChapitre\xa01.") : book.rindex("\nAnnexe\xa0A.")]
    _, *parts = re.split(r"^(\d+\.\d+)\.\xa0(.*)$", book, flags=re.MULTILINE)
    return {
        f"docs/{number}.md": f"# {title}\n{_as_markdown(text)}"
        for number, title, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    }


def rules():
    """The pages of ruff's rules, which cite each other's codes, and each code's own."""
    listed = json.loads(_run(".", BIN / "ruff", "rule", "--all", "--output-format=json"))
    coded = {item["code"]: item for item in listed if item["code"]}
    pages = {code: f"rules/{item['name']}.md" for code, item in coded.items()}
    return {
        pages[code]: f"# {item['name']} ({code})\n\n{item['explanation']}"
        for code, item in coded.items()
    }, pages


def questions(language):
    """By set, each question with the names of the documents that answer it. Model-labelled."""
    sets = {}
    with open(Path(__file__).with_name("questions.csv"), encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["language"] == language:
                asked = sets.setdefault(row["set"], [])
                asked.append((row["question"], row["documents"].split()))
    return sets


def _as_markdown(text):
    text = re.split(r"^Chapitre\xa0\d", text, flags=re.MULTILINE)[0]
    blocks = (textwrap.dedent(block) for block in text.split("\n\n"))
    text = re.sub(r"^#", "    #", "\n\n".join(blocks), flags=re.MULTILINE)
    text = re.sub(r"^\s*[|+][-+|]+$", "", text, flags=re.MULTILINE)
    return re.sub(r"^\d+\.\d+\.\d+\.\xa0", "## ", text, flags=re.MULTILINE)


def _run(folder, *command):
    return subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=600).stdout
