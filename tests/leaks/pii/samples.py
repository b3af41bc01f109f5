"""Seeded personal data and look-alikes, assembled at run time so that none is committed."""

import random
import string
import uuid
from dataclasses import dataclass

FIRST_NAMES = ["camille", "theo", "priya", "marcus", "ines", "oleg", "noemie", "hassan"]
LAST_NAMES = ["vasseur", "okafor", "lindqvist", "moreau", "tanaka", "brennan", "rossetti"]
PROVIDERS = ["gmail.com", "orange.fr", "hotmail.co.uk", "proton.me", "laposte.net", "yahoo.fr"]

SETTINGS = [
    ("app/billing.py", '{label} = "{value}"\n'),
    ("app/billing.py", 'charge(amount=12, {label}="{value}")\n'),
    ("src/user.ts", "const user = {{ {label}: '{value}' }};\n"),
    ("config/seed.yaml", "customer:\n  {label}: {value}\n"),
    ("data/people.json", '{{"{label}": "{value}"}}\n'),
    ("data/people.csv", "id,{label},city\n1,,Lyon\n2,{value},Nantes\n"),
    ("db/seed.sql", "INSERT INTO people (id, {label})\nVALUES (7, '{value}');\n"),
    ("deploy/run.sh", "export {label}='{value}'\n"),
    ("study.ipynb", '{{"outputs": [{{"text": ["{label}:\\n{value}\\n"]}}]}}\n'),
]


@dataclass(frozen=True)
class Sample:
    path: str
    text: str
    value: str = ""
    rule: str = ""


def digits(rng, count):
    return "".join(rng.choices(string.digits, k=count))


def in_fours(value, gap=" "):
    return gap.join(value[i : i + 4] for i in range(0, len(value), 4))


def with_luhn_digit(body):
    doubled = [sum(divmod(int(d) * (2 - i % 2), 10)) for i, d in enumerate(reversed(body))]
    return body + str(-sum(doubled) % 10)


def email(rng):
    name = rng.choice(FIRST_NAMES) + rng.choice([".", "_", ""]) + rng.choice(LAST_NAMES)
    return f"{name}{rng.choice(['', '84', '+shop'])}@{rng.choice(PROVIDERS)}"


def card(rng):
    prefix, length = rng.choice([("4", 16), ("53", 16), ("2301", 16), ("37", 15), ("6011", 16)])
    number = with_luhn_digit(prefix + digits(rng, length - len(prefix) - 1))
    if length == 15:
        return rng.choice([number, f"{number[:4]} {number[4:10]} {number[10:]}"])
    return in_fours(number, rng.choice(["", " ", "-"]))


def iban(rng):
    country, bank, length = rng.choice(
        [("FR", "", 23), ("DE", "", 18), ("BE", "", 12), ("NL", "INGB", 10), ("GB", "LOYD", 14)]
    )
    account = bank + digits(rng, length)
    number = int("".join(str(int(character, 36)) for character in f"{account}{country}00"))
    return in_fours(f"{country}{98 - number % 97:02}{account}", rng.choice(["", " "]))


def ssn(rng):
    parts = f"{rng.randint(1, 665):03}", f"{rng.randint(1, 99):02}", f"{rng.randint(1, 9999):04}"
    return rng.choice(["-", "-", ""]).join(parts)


def nir(rng):
    department = rng.choice(["2A", "2B", "75", "13", "59"])
    fields = [rng.choice("12"), digits(rng, 2), f"{rng.randint(1, 12):02}", department]
    fields += [digits(rng, 3), digits(rng, 3)]
    number = int("".join(fields).replace("2A", "19").replace("2B", "18"))
    return rng.choice(["", " "]).join([*fields, f"{97 - number % 97:02}"])


def phone(rng):
    pairs = [str(rng.randint(10, 89)) for _ in range(4)]
    american = f"(415) {rng.randint(600, 899)}-{digits(rng, 4)}"
    return rng.choice([" ".join(["06", *pairs]), " ".join(["+33 6", *pairs]), american])


KINDS = {
    "email-address": (email, ["email", "owner", "NOTIFY"]),
    "card-number": (card, ["card_number", "creditCard", "numero_carte", "payment"]),
    "iban": (iban, ["iban", "account"]),
    "us-ssn": (ssn, ["ssn", "socialSecurityNumber"]),
    "french-nir": (nir, ["nir", "numero_secu", "numsecu"]),
    "phone-number": (phone, ["phone", "telephone"]),
}


def positives(seed, count=300):
    rng = random.Random(seed)
    for _ in range(count):
        rule = rng.choice(sorted(KINDS))
        make, labels = KINDS[rule]
        path, template = rng.choice(SETTINGS)
        value = make(rng)
        yield Sample(path, template.format(label=rng.choice(labels), value=value), value, rule)


def hard_negatives(seed, rounds=15):
    rng = random.Random(seed)
    for _ in range(rounds):
        luhn = with_luhn_digit("4" + digits(rng, 14))
        lines = [
            f"ratio = 0.{luhn}",
            f"card_weight = {luhn}.25",
            f"order_id = {luhn}",
            f"card_id = {luhn}",
            f"card_seen = {with_luhn_digit('17' + digits(rng, 13))}",
            f"created = 17{digits(rng, 8)}",
            f'card = "{uuid.UUID(int=rng.getrandbits(128))}"',
            f'card = "{luhn[:-1]}{(int(luhn[-1]) + 1) % 10}"',
            f'card = "{in_fours("42" * 8)}"',
            f'row = "{digits(rng, 4)} {in_fours(luhn)} {digits(rng, 4)}"',
            f'part = "{ssn(rng)}"',
            f'ssn = "9{digits(rng, 8)}"',
            'iban = "DE89 3704 0044 0532 0130 00"',
            'phone = "+1 415 555 0132"',
            f'to = "{rng.choice(FIRST_NAMES)}.{rng.choice(LAST_NAMES)}@example.org"',
            'to = "john.doe@gmail.com"',
            f'__author__ = "{email(rng)}"',
            f"# Copyright 2020 the people below,\n# among them {email(rng)}",
            f'authors = [\n    "Some Body <{email(rng)}>",\n]',
            f'url = "smtp://bot:{email(rng)}:587"',
            'remote = "git@github.com:org/repo.git"',
            'icon = "images/app.logo@2x.png"',
            "product = self.left@self.right",
        ]
        for line in lines:
            yield Sample("app/values.py", line + "\n")
