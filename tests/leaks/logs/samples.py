"""Seeded log calls: ones that leak, and ones that only look as if they did."""

import random
from dataclasses import dataclass

CALLS = {
    "app/a.py": [
        'logger.info("saved %s", @)',
        'self.log.warning(f"déjà vu {@!r}")',
        'logging.getLogger(__name__).error("saved {}".format(@))',
        'log.bind(who=@).info("saved")',
        'logger.debug(\n    "saved",\n    extra={"who": @},\n)',
        'print("saved " + str(@))',
    ],
    "src/a.ts": [
        'console.log("saved", @);',
        "this.logger.error(`saved ${@}`);",
        'req.log.info({ who: @ }, "saved");',
        'winston.log("info", JSON.stringify({ who: @ ?? "none" }));',
    ],
    "src/a.rs": [
        'log::info!("saved {}", @);',
        'tracing::warn!(who = %@, "saved");',
        'debug!(target: "app", ?@, "saved");',
        'eprintln!("{}", format!("saved {:?}", &@));',
    ],
    "cmd/a.go": [
        'log.Printf("saved %s", @)',
        'slog.Info("saved", "who", @)',
        's.logger.Error("saved", zap.String("who", @))',
        'log.WithFields(log.Fields{"who": @}).Info("saved")',
        'log.Info().\n\tStr("who", @).\n\tMsg("saved")',
    ],
}
SENSITIVE = [
    *("email", "user email", "phone number", "ssn", "iban", "card number", "date of birth"),
    *("last name", "home address", "password", "api key", "access token", "client secret"),
    *("mot de passe", "courriel", "numero secu", "date de naissance", "prenom", "iban client"),
    *("telephone portable", "tel mobile", "ssn number", "jeton api", "stripe key"),
]
HARMLESS = [
    *("email count", "has password", "masked email", "password hash", "token type", "address"),
    *("file name", "name", "email id", "max tokens", "email template", "is email", "page token"),
    *("public key", "secret name", "phone verified", "remote address", "password length"),
]
SAFE_FORMS = ["mask(@)", "len(@)", "sha256(@)", "@ == other", "redact_value(@)", "@.length"]
COMMENTS = {"app/a.py": "# ", "src/a.ts": "// ", "src/a.rs": "/// ", "cmd/a.go": "// "}


@dataclass(frozen=True)
class Sample:
    path: str
    text: str
    value: str = ""


def expression(rng, name):
    first, *rest = name.split()
    spelled = rng.choice([name.replace(" ", "_"), first + "".join(map(str.title, rest))])
    return rng.choice(["", "form.", "self.row."]) + spelled


def call(rng, argument):
    path = rng.choice(sorted(CALLS))
    return Sample(path, rng.choice(CALLS[path]).replace("@", argument) + "\n", argument)


def positives(seed, count=400):
    rng = random.Random(seed)
    for _ in range(count):
        yield call(rng, expression(rng, rng.choice(SENSITIVE)))


def hard_negatives(seed, rounds=150):
    rng = random.Random(seed)
    for _ in range(rounds):
        sensitive = expression(rng, rng.choice(SENSITIVE))
        yield call(rng, expression(rng, rng.choice(HARMLESS)))
        yield call(rng, rng.choice(SAFE_FORMS).replace("@", sensitive))
        leak = call(rng, sensitive)
        lines = leak.text.splitlines(keepends=True)
        yield Sample(leak.path, "".join(COMMENTS[leak.path] + line for line in lines))
