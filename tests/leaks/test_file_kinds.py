import pytest

from oracles.leaks.file_kinds import is_machine_written, is_sample


@pytest.mark.parametrize(
    "path",
    [
        "tests/api.py",
        "app/test_api.py",
        "app/conftest.py",
        "server/api_test.go",
        "src/api.spec.ts",
        "src/__mocks__/api.ts",
        "src/test/java/Api.java",
        "src/ApiTest.kt",
        "Shop.Tests/Api.cs",
        "integration-tests/api.py",
        "pkg/testdata/key.pem",
        "docs_src/api.py",
        "examples/api.rs",
        "guide/setup.md",
        "README",
        ".env.example",
        ".env.local.template",
        "deploy/template.env",
        "parameters.yml.dist",
        "config.sample.yaml",
    ],
)
def test_tests_docs_and_examples_are_samples(path):
    assert is_sample(path)


@pytest.mark.parametrize(
    "path",
    [
        "app/latest.py",
        "contest/attestation.py",
        "docker/compose.yaml",
        "app/documents/views.py",
        "app/history.py",
        "src/main/java/com/example/demo/Api.java",
        ".env",
        ".env.production",
        "stack.template",
        "notes.txt",
        "",
    ],
)
def test_a_name_that_only_resembles_a_sample_is_not_one(path):
    assert not is_sample(path)


@pytest.mark.parametrize(
    "path", ["uv.lock", "web/package-lock.json", "go.sum", "a.min.js", "a.js.map", "logo.SVG"]
)
def test_lockfiles_maps_and_images_are_machine_written(path):
    assert is_machine_written(path, "")


def test_minified_code_is_known_by_its_line_length():
    assert is_machine_written("bundle.js", "var a=1;" * 1000)
    assert not is_machine_written("app.js", "var a = 1;\n" * 1000)


def test_one_long_line_of_settings_is_not_minified_code():
    assert not is_machine_written("settings.json", '{"a": 1}' * 1000)
