"""The words by which programmers name personal data and credentials, in English and French.

Names are written without separators or accents, so that one entry serves every case style.
"""

from dataclasses import dataclass

PERSONAL_DATA = "personal-data-in-log"
CREDENTIAL = "credential-in-log"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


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
    """Weak names that are still worth advice when they stand alone."""


def _category(
    rule: str, kind: str, names: str, weak: str = "", qualifiers: str = "", doubtful: str = ""
) -> Category:
    weak_names = word_set(f"{weak} {doubtful}")
    return Category(
        rule, kind, word_set(names), weak_names, word_set(qualifiers), word_set(doubtful)
    )


_INDIVIDUALS = """
    customer patient employee person student applicant candidate cardholder holder passenger
    personne salarie eleve etudiant candidat assure adherent beneficiaire titulaire
"""
_PEOPLE = f"{_INDIVIDUALS} user member contact profile recipient buyer utilisateur usager abonne"

CATEGORIES = (
    _category(
        PERSONAL_DATA,
        "e-mail address",
        """
        email emailaddress emailaddresses emailaddr mailaddress useremail courriel adressemail
        adresseemail adressemel adresseelectronique
        """,
        weak="mail mel",
        qualifiers=f"{_PEOPLE} client",
    ),
    _category(
        PERSONAL_DATA,
        "phone number",
        """
        phone phonenumber phoneno phonenum telephone telephonenumber mobilenumber cellphone
        cellnumber msisdn numtel numerotel numerodetel numeroportable numerodeportable telportable
        """,
        weak="mobile portable",
        doubtful="tel",
        qualifiers=f"{_PEOPLE} client",
    ),
    _category(
        PERSONAL_DATA,
        "social security number",
        """
        ssn socialsecurity socialsecuritynumber nir nss numsecu numerosecu numerodesecu
        securitesociale numeross numss nationalinsurancenumber
        """,
    ),
    _category(
        PERSONAL_DATA,
        "identity number",
        """
        passportnumber passportno numeropasseport numerodepasseport nationalid nationalidnumber
        driverslicense driverlicense driverslicensenumber driverlicensenumber numerofiscal
        """,
        weak="passport passeport taxid",
        qualifiers=_PEOPLE,
    ),
    _category(
        PERSONAL_DATA,
        "payment card",
        """
        cardnumber cardnum cardno creditcard debitcard ccnumber ccnum cvv cvc cardsecuritycode
        numerocarte numerodecarte numcarte cartebancaire cartedecredit numerocb cryptogramme
        """,
        weak="pan",
        qualifiers="card carte payment",
    ),
    _category(
        PERSONAL_DATA,
        "bank account",
        "iban ibannumber bankaccountnumber numerodecompte numerocompte",
        weak="rib bankaccount",
        doubtful="accountnumber",
        qualifiers=f"{_PEOPLE} client bank",
    ),
    _category(
        PERSONAL_DATA,
        "date of birth",
        "dateofbirth birthdate birthday dob datedenaissance datenaissance",
    ),
    _category(
        PERSONAL_DATA,
        "postal address",
        """
        homeaddress streetaddress postaladdress billingaddress shippingaddress mailingaddress
        deliveryaddress addressline adressepostale adressedomicile adresselivraison
        adressedelivraison adressefacturation adressedefacturation
        """,
        weak="address adresse street rue",
        qualifiers=_PEOPLE,
    ),
    _category(
        PERSONAL_DATA,
        "person's name",
        """
        firstname lastname surname givenname middlename maidenname prenom nomdefamille nomfamille
        nomdenaissance nomcomplet
        """,
        weak="familyname realname legalname nom",
        doubtful="fullname",
        qualifiers=_PEOPLE,
    ),
    # `user.name` is a login more often than not.
    _category(
        PERSONAL_DATA, "person's name", "", weak="name", qualifiers="customer patient cardholder"
    ),
    _category(
        CREDENTIAL,
        "password",
        "password passwd passphrase passcode motdepasse motpasse mdp",
        weak="pass pin",
        doubtful="pwd pw",
        qualifiers=f"{_PEOPLE} db database smtp admin auth login card new old plain body",
    ),
    _category(
        CREDENTIAL,
        "token",
        """
        accesstoken refreshtoken authtoken apitoken idtoken sessiontoken bearer jwt sessioncookie
        authorizationheader authheader jetonacces jetondacces
        """,
        doubtful="token jeton",
        qualifiers="""
            user auth authentication authorization bearer jwt oauth session reset login secret bot
            verification invite admin github gitlab gh slack discord telegram stripe vault npm
        """,
    ),
    _category(
        CREDENTIAL,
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
    _category(
        CREDENTIAL,
        "credential",
        "otpcode totpcode",
        weak="authorization cookie",
        doubtful="credentials creds otp",
        qualifiers="header headers http",
    ),
)

# At the end of a name, these leave its meaning alone: `password_value`, `email_utilisateur`.
TRAILERS = word_set("""
    value val str string text raw plain plaintext cleartext input param list confirm confirmation
    lower normalized pem to de du d en clair saisi utilisateur usager salarie abonne adherent
""")
# French puts the owner last. In English, `email_client` is a program.
OWNERS_LAST = word_set("client patient contact user")

MASKED = word_set("""
    masked redacted hashed hash encrypted anonymized anonymised obfuscated scrubbed sanitized
    truncated censored hidden safe partial short pseudonymized masque hache chiffre anonymise
""")
# Before a sensitive word, these make a flag, a count, an action, or a value that is nobody's.
DISARMING = MASKED | word_set("""
    is has have was can should must need needs use uses require requires allow enable disable show
    hide skip include with without no by via per send sent check verify validate ask prompt forgot
    change update missing n num nb count total max min len err error fake dummy example default
    support noreply public est avec sans envoyer verifier nombre not sending service sa
""")
