"""The words by which programmers name personal data and credentials, in English and French.

Names are written without separators or accents, so that one entry serves every case style.
"""

import re
from dataclasses import dataclass
from functools import partial

from oracles.leaks.words import PROVIDERS, word_set

PERSONAL_DATA = "personal-data-in-log"
CREDENTIAL = "credential-in-log"


@dataclass(frozen=True)
class Category:
    rule: str
    kind: str
    names: frozenset[str]
    """Sensitive wherever they end a name."""
    weak_names: frozenset[str] = frozenset()
    """Sensitive only beside a qualifier: a socket has an `address` too."""
    qualifiers: frozenset[str] = frozenset()
    doubtful_names: frozenset[str] = frozenset()
    """Weak names that are still worth advice without a qualifier."""


def _category(
    rule: str, kind: str, names: str, weak: str = "", qualifiers: str = "", doubtful: str = ""
) -> Category:
    weak_names = word_set(f"{weak} {doubtful}")
    return Category(
        rule, kind, word_set(names), weak_names, word_set(qualifiers), word_set(doubtful)
    )


_personal = partial(_category, PERSONAL_DATA)
_credential = partial(_category, CREDENTIAL)

_INDIVIDUALS = """
    customer patient employee person student applicant candidate cardholder holder passenger
    personne salarie eleve etudiant candidat assure adherent beneficiaire titulaire
"""
_PEOPLE = f"{_INDIVIDUALS} user member contact profile recipient buyer utilisateur usager abonne"
_PROVIDERS = " ".join(PROVIDERS)

CATEGORIES = (
    _personal(
        "e-mail address",
        """
        email emailaddress emailaddresses emailaddr mailaddress useremail courriel adressemail
        adresseemail adressemel adresseelectronique
        """,
        weak="mel",
        doubtful="mail",
        qualifiers=f"{_PEOPLE} client",
    ),
    _personal(
        "phone number",
        """
        phone phonenumber phoneno phonenum telephone telephonenumber mobilenumber cellphone
        telephoneportable telephonemobile telephonefixe telmobile telfixe
        cellnumber mobileno mobilenum msisdn
        numtel numerotel numerodetel numeroportable numerodeportable telportable
        """,
        weak="portable",
        doubtful="tel mobile",
        qualifiers=f"{_PEOPLE} client",
    ),
    _personal(
        "social security number",
        """
        ssnnumber
        ssn socialsecurity socialsecuritynumber nir nss numsecu numerosecu numerodesecu
        securitesociale numeross numss nationalinsurancenumber
        """,
    ),
    _personal(
        "identity number",
        """
        passportnumber passportno numeropasseport numerodepasseport nationalid nationalidnumber
        driverslicense driverlicense driverslicensenumber driverlicensenumber numerofiscal
        passportnum drivinglicence drivinglicense numeropermis numerodepermis taxpayerid
        """,
        doubtful="passport passeport taxid",
        qualifiers=_PEOPLE,
    ),
    _personal(
        "payment card",
        """
        cardnumber cardnum cardno creditcard debitcard ccnumber ccnum cvv cvc cardsecuritycode
        numerocarte numerodecarte numcarte cartebancaire cartedecredit numerocb cryptogramme
        cartecredit
        """,
        doubtful="pan",
        qualifiers="card carte payment",
    ),
    _personal(
        "bank account",
        "iban ibannumber bankaccountnumber numerodecompte numerocompte",
        doubtful="accountnumber bankaccount rib",
        qualifiers=f"{_PEOPLE} client bank",
    ),
    _personal("date of birth", "dateofbirth birthdate birthday dob datedenaissance datenaissance"),
    _personal(
        "postal address",
        """
        homeaddress streetaddress postaladdress billingaddress shippingaddress mailingaddress
        deliveryaddress addressline adressepostale adressedomicile adresselivraison
        adressedelivraison adressefacturation adressedefacturation
        """,
        weak="address street rue",
        doubtful="adresse",
        qualifiers=_PEOPLE,
    ),
    _personal(
        "person's name",
        """
        firstname lastname surname givenname middlename maidenname prenom nomdefamille nomfamille
        nomdenaissance nomcomplet
        """,
        weak="familyname realname legalname",
        doubtful="fullname",
        qualifiers=_PEOPLE,
    ),
    _personal("person's name", "", weak="nom", qualifiers=f"{_PEOPLE} client"),
    # `user.name` is a login more often than not.
    _personal("person's name", "", weak="name", qualifiers="customer patient cardholder"),
    _credential(
        "password",
        "password passwd passphrase passcode motdepasse motpasse mdp",
        weak="pass pin",
        doubtful="pwd pw",
        qualifiers=f"{_PEOPLE} db database smtp admin auth login card new old plain body",
    ),
    _credential(
        "token",
        """
        accesstoken refreshtoken authtoken apitoken idtoken sessiontoken bearer jwt sessioncookie
        authorizationheader authheader jetonacces jetondacces jetonapi jetonauth jetonsession
        """,
        doubtful="token jeton",
        qualifiers=f"""
            {_PROVIDERS}
            user auth authentication authorization bearer jwt oauth session reset login secret bot
            verification invite admin vault
        """,
    ),
    _credential(
        "secret key",
        """
        apikey secretkey privatekey privkey secretaccesskey signingsecret encryptionkey
        clientsecret cleapi clefapi cledapi clesecrete cleprivee
        """,
        doubtful="secret",
        qualifiers="""
            api app jwt webhook session cookie oauth auth totp otp mfa shared consumer token hmac
            stripe aws user config settings
        """,
    ),
    _credential("secret key", "", weak="key", qualifiers=f"{_PROVIDERS} access signing master"),
    _credential(
        "credential",
        "otpcode totpcode",
        weak="cookie",
        doubtful="authorization credentials creds otp",
        qualifiers="header headers http",
    ),
)

# A doubtful name that is listed here counts as sensitive, unless the code around it, in lower
# case, matches its other sense. Any other must be labelled, as in `secret=%s`.
OTHER_SENSES = {
    name: re.compile(sense)
    for names, sense in {
        "token jeton": (
            r"lex(?:e[rm]|ing|ical)|tokeni[sz]|(?<!arg)pars(?:er|ing)|grammar|syntax|unexpected"
            r"|vocab|paginat|cursor|stream|cancel|tokens\b|jetons\b|for token\b|contextvar|\bmio\b"
            r"|\bpeek|\badvance\(|lookahead|\blineno\b|scanner|decoder\.token"
            r"|next.?page|\bparsed\b|continuation"
            r"|token[.:]+(?:type|kind|text|pos|line|start|symbol)|erc-?20|\bmint|\bswap|\bnlp\b"
        ),
        "pwd": r"cwd|dir|path|folder|ftp|environ|getenv|\.env",
        "fullname": r"repo|module|class|package|path|file|qual|__name__|table|func|type|branch|key",
        "taxid": r"taxon|ncbi|tax_?rate|species",
        "otp": r"erlang|elixir",
        "emailclient": r"email_?client(?:\.| ?[:=]+ ?[\w.: ]*client)|smtp|outlook|user.?agent",
        "tel": r"telemetry|telnet",
        "rib": r"bgp|rout",
        "adresse": r"\bip\b|_ip|socket|serveur|url|m[ée]moire",
        "accountnumber": r"aws|\barn\b|ledger",
    }.items()
    for name in names.split()
}
# These usually mean something else, so they are not reported unless they are labelled.
FAINT = word_set("mail mobile pan passport passeport bankaccount authorization")
# What these hold under a field's name is about the field: `errors.email`.
ABOUT_FIELDS = word_set("""
    errors erreurs touched dirty labels placeholders rules validators messages features flags
    counts counters stats metrics totals columns patterns templates types
""")

# At the end of a name, these leave its meaning alone: `password_value`, `email_utilisateur`.
TRAILERS = word_set("""
    value val str string text raw plain plaintext cleartext input param list confirm confirmation
    lower normalized pem to de du d en clair saisi utilisateur usager salarie abonne adherent
    assure beneficiaire candidat destinataire eleve etudiant titulaire
""")
# French puts the owner last. In English, `email_client` is a program.
OWNERS_LAST = word_set("client patient contact user")

MASKED = word_set("""
    masked redacted hashed hash encrypted anonymized anonymised obfuscated scrubbed sanitized
    truncated censored hidden safe partial short pseudonymized masque hache chiffre anonymise
    obscured
""")
# Before a sensitive word, these make a flag, a count, an action, or a value that is nobody's.
DISARMING = MASKED | word_set("""
    is has have was can should must need needs use uses require requires allow enable disable show
    hide skip include with without no by via per send sent check verify validate ask prompt forgot
    change update missing n num nb count total max min len err error fake dummy example default
    support noreply public est avec sans envoyer verifier nombre not sending service sa
    champ chemin domaine duree erreur expiration fichier format libelle longueur modele objet statut
    sujet taille
""")
# Right before a sensitive word, these make a flag, a message or a setting's name as often as not.
HEDGING = word_set("""
    valid invalid wrong bad same weak strong correct incorrect empty duplicate reset remember notify
    set toggle welcome digest reminder env header a id type last
""")
