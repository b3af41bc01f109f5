import pytest

from oracles.leaks import logs


@pytest.mark.parametrize(
    ("attribute", "parameters", "expected"),
    [
        ("#[tracing::instrument]", "id: u32, password: &str", [("password", True)]),
        ('#[instrument(level = "info", skip(db))]', "db: &Db, email: String", [("email", True)]),
        ("#[cfg_attr(test, instrument)]\n#[inline]", "mut email: Vec<u8>", [("email", True)]),
        ("#[instrument]", "&self, email: Address", [("email", False)]),
        ("#[instrument(skip(self, password), err)]", "&self, password: &str", []),
        ("#[instrument(skip_all)]", "password: &str", []),
        ("#[instrument(fields(email = mask(email)))]", "email: &str", []),
        ("#[instrument]", "password: SecretString, email: bool", []),
        ("// #[instrument]", "password: &str", []),
    ],
)
def test_the_arguments_that_are_not_skipped_are_logged(attribute, parameters, expected):
    text = f"{attribute}\npub async fn login<T: Fn(u8)>({parameters}) {{}}\nfn b(email: &str) {{}}"
    found = logs.find(text, "src/a.rs")
    assert [(text[leak.start : leak.end], leak.blocks) for leak in found] == expected
