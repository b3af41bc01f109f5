from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.leaks import logs
from tests.leaks.logs import samples


def found(text, path="app/a.py", **additions):
    leaks = logs.find(text, path, **additions)
    return [(text[leak.start : leak.end], leak.blocks) for leak in leaks]


def test_planted_values_block_with_their_exact_span():
    missed = [s for s in samples.positives(seed=1) if found(s.text, s.path) != [(s.value, True)]]
    assert missed == []


def test_look_alikes_are_not_reported():
    assert [s.text for s in samples.hard_negatives(seed=2) if found(s.text, s.path)] == []


@pytest.mark.parametrize(
    ("path", "text", "value"),
    [
        ("a.py", 'log.info("x", row["email"])', 'row["email"]'),
        ("a.py", 'print(os.environ.get("DB_PASSWORD"))', 'os.environ.get("DB_PASSWORD")'),
        ("a.py", "print(settings.SECRET_KEY)", "settings.SECRET_KEY"),
        ("a.py", "print(user.email.lower())", "user.email"),
        ("a.py", 'print(", ".join(u.email for u in users))', "u.email"),
        ("a.py", 'log.info("x", email=to)', "to"),
        ("a.py", 'log.info("x %s" % (card.number,))', "card.number"),
        ("a.py", "print(customer.address, socket.address)", "customer.address"),
        ("a.py", "print(client.téléphone)", "client.téléphone"),
        ("a.py", 'log.debug("login with %s", token)', "token"),
        ("a.py", 'log.debug(f"got {token}")', "token"),
        ("a.py", 'log.debug("secret: %s", secret)', "secret"),
        ("a.py", 'log.info("x", phone=user.contact)', "user.contact"),
        ("a.py", 'log.opt(lazy=True).debug("{}", lambda: user.email)', "user.email"),
        ("a.py", "log.info(user.get_full_name())", "user.get_full_name()"),
        ("a.py", 'log.info(user.email.replace("\\n", ""))', "user.email"),
        ("a.py", "log.info(settings.STRIPE_KEY)", "settings.STRIPE_KEY"),
        ("a.py", "log.info(CUSTOMER_EMAIL)", "CUSTOMER_EMAIL"),
        ("a.py", "log.info(email_client)", "email_client"),
        ("a.py", "log.info(client.adresse)", "client.adresse"),
        ("a.py", "log.info(rib)", "rib"),
        ("a.py", "log.info(iban_titulaire)", "iban_titulaire"),
        ("a.rs", 'info!("{:.2} {email:<30}", ratio);', "email"),
        ("a.js", "logger.info({ id, secret })", "secret"),
        ("a.tsx", "<p>Don't {console.log(email)}</p>", "email"),
        ("a.vue", "<p>log(phone) `</p>\n<script setup>\nconsole.log(email)\n</script>", "email"),
        ("a.rs", "#[instrument(skip_all, fields(who = %user.email))]", "user.email"),
        ("a.go", 'log.Print(r.Header.Get("Authorization"))', 'r.Header.Get("Authorization")'),
        ("a.js", "logger.info({ email })", "email"),
        ("a.js", "debug(`for ${member.get('email')}`)", "member.get('email')"),
        ("a.js", "console.log(req.headers.authorization)", "req.headers.authorization"),
        ("a.js", "console.table(users.map((u) => u.email))", "u.email"),
        ("a.js", 'const quote = /[`"]/; console.log(user?.email)', "user?.email"),
        ("a.tsx", "<a onClick={() => console.log(password)}>go</a>", "password"),
        ("a.rs", "fn f<'a>(x: &'a str) { info!(\"é {email:?} {{phone}}\"); }", "email"),
        ("a.rs", 'info!(%email, "saved");', "email"),
        ("a.rs", 'info!("{}", password.expose_secret());', "password"),
        ("a.go", 'l.Info("x", slog.String("email", e))', "e"),
        ("a.go", 'log.Printf("%T %s", err, password)', "password"),
        ("a.rs", 'struct P { email: bool }\nfn f(email: &str) { info!("{email}"); }', "email"),
        ("a.py", "def f(email: bool): ...\ndef g(email): print(email)", "email"),
        ("a.go", "fmt.Println(u.GetEmail())", "u.GetEmail()"),
        ("a.go", 'fmt.Fprintf(os.Stderr, "%s", u.SSN)', "u.SSN"),
    ],
)
def test_a_value_that_can_be_read_in_the_output_blocks(path, text, value):
    assert found(text, path) == [(value, True)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", '"""Never write log.info(user.email)."""'),
        ("a.py", 'log.info("password reset for %s", user.id)'),
        ("a.py", 'log.info("yes" if password else "no", not email, email is None)'),
        ("a.py", 'print(card_number[-4:], email.split("@")[1], "*" * len(password))'),
        ("a.py", "email = mask(email)\nprint(email)"),
        ("a.py", "print(Channel.EMAIL, FieldType.PASSWORD)"),
        ("a.py", "print(email, file=export)"),
        ("a.py", "messages.info(request, user.email)"),
        ("a.py", "def info(email): ..."),
        ("a.py", 'token = lexer.next()\nlog.debug("read %s", token)'),
        ("a.js", "const help = `use ${a ? `b` : 'c'} console.log(email)`;"),
        ("a.js", "console.log(!!password, typeof email, email && 'set')"),
        ("a.rs", 'info!("{email}", email = mask(email));'),
        ("a.rs", 'let s = r#"say "hi" info!("{email}")"#;'),
        ("a.go", 'fmt.Fprintf(w, "%s", u.Email)'),
        ("a.go", "http.Error(w, u.Email, 400)"),
        ("a.py", "for token in doc:\n    print(token)"),
        ("a.py", "pwd = os.getcwd()\nlog.info(pwd)"),
        ("a.py", 'log.info("x", repo.full_name, emails=n)'),
        ("a.py", "log.info(settings.DEFAULT_FROM_EMAIL, ADMIN_EMAIL)"),
        ("a.py", "email_client = SesClient()\nlog.info(email_client)"),
        ("a.py", 'log.info(email.replace(local_part, "***"))'),
        ("a.js", "console.log(errors.email, mobile)"),
        ("a.rs", "let form = fields(email);"),
        ("a.txt", "print(email)"),
        ("a.py", "print(longueur_mot_de_passe, sujet_email, SecretStr(password))"),
        ("a.py", "print(erreur_mot_de_passe, fichier_cle_privee)"),
        ("a.rs", 'info!("{:.4} {password:.2}", api_key);'),
        ("a.py", 'print(stats["emails"], messages.password)'),
        ("a.py", 'password = "***"\nprint(password)'),
        ("a.py", "email = user.email is not None\nprint(email)"),
        ("a.py", 'API_KEY = "X-Api-Key"\nprint(API_KEY)'),
        ("a.py", "token = self.peek()\nprint(token)"),
        ("a.rs", 'fn f(email: bool) { debug!("{email}"); }'),
        ("a.go", 'log.Printf("%T %.4s", password, apiKey)'),
    ],
)
def test_a_value_that_is_hidden_or_not_logged_is_silent(path, text):
    assert found(text, path) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'def f(:\n    log.info("x", user.email\n    send(password)\n'),
        ("a.js", "if (a) {\n  console.log('x', user.email\n  send(password)\n}"),
        ("a.rs", 'fn f( { info!("{}", user.email'),
        ("a.go", 'func f( {\n\tlog.Info("x", zap.Any("a", user.email\n}'),
    ],
)
def test_a_half_written_call_is_still_read(path, text):
    assert found(text, path) == [("user.email", True)]


def test_what_is_uncertain_only_advises():
    assert found('print("created", secret)') == [("secret", False)]
    assert found('log.info("%d emails", emails)') == [("emails", False)]
    assert found("log.info(privkey)\nopen(privkey)") == [("privkey", False)]
    assert found("print(scramble(email))") == [("email", False)]
    assert found("print(email)", "tests/test_a.py") == [("email", False)]


@pytest.mark.parametrize("name", ["reset_password", "MSG_INVALID_EMAIL", "ENV_API_KEY"])
def test_a_name_that_may_be_a_flag_or_a_message_only_advises(name):
    assert found(f'log.info("login: %s", {name})') == [(name, False)]


def test_a_command_may_print_what_it_may_not_log():
    text = "print(email)\nlog.info(phone)"
    assert found(text, "shop/cli/users.py") == [("email", False), ("phone", True)]


def test_a_token_that_is_labelled_among_logins_blocks_even_beside_a_parser():
    text = 'def login(parser):\n    log.debug("token=%s", token)'
    assert found(text) == [("token", True)]


def test_each_of_many_unclosed_calls_is_read():
    assert found("log.info(email, " * 50) == [("email", True)] * 50


def test_a_project_adds_names_and_maskers():
    assert found("print(row.badgeNumber)", names=["badge_number"]) == [("row.badgeNumber", True)]
    assert found("print(privacy.scramble(email))", maskers=["scramble"]) == []


def test_credentials_and_personal_data_have_their_own_rules():
    leaks = logs.find("print(email, password)", "a.py")
    assert [(leak.rule, leak.kind) for leak in leaks] == [
        ("personal-data-in-log", "e-mail address"),
        ("credential-in-log", "password"),
    ]


def test_concurrent_scans_agree_with_serial_ones():
    planted = list(samples.positives(seed=3))
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda sample: found(sample.text, sample.path), planted))
    assert results == [found(sample.text, sample.path) for sample in planted]


PIECES = ["log.info(", "log.Info(", "info!(", "email", "f", "é", "\n", *"()[]{}\"'`.,=:%?#/\\ "]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(sorted(samples.CALLS)))
def test_any_text_gives_spans_within_it(text, path):
    assert all(0 <= leak.start < leak.end <= len(text) for leak in logs.find(text, path))
