"""Builds secrets and their look-alikes from a seed, so that none has to be committed."""

import base64
import json
import random
import re
import string
import textwrap
import uuid
from dataclasses import dataclass

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "u": string.ascii_letters + string.digits + "_-",
    "p": string.ascii_letters + string.digits + "!#%*+-=?@^_~$&",
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + "234567",
    "d": string.digits,
}

# A rule, and a shape in which `<a36>` stands for 36 characters of alphabet `a`.
_TOKENS = """
    aws-access-key AKIA<U16>                 discord-token M<a25>.<u6>.<u38>
    github-token ghp_<a36>                   github-token github_pat_<a22>_<a59>
    gitlab-token glpat-<u20>                 gitlab-token glpat-<u52>.01.<l9>
    mailchimp-key <h32>-us14                 pypi-token pypi-AgEIcHlwaS5vcmc<u150>
    sendgrid-key SG.<u22>.<u43>              slack-token xoxb-<d12>-<d13>-<a24>
    slack-token xapp-1-A<U10>-<d13>-<h64>    square-token sq0csp-<u43>
    slack-webhook https://hooks.slack.com/services/T<U10>/B<U10>/<a24>
    discord-webhook https://discord.com/api/webhooks/<d19>/<u68>
    stripe-key sk_live_<a99>                 telegram-token <d10>:AA<u33>
    twilio-key SK<h32>                       anthropic-key sk-ant-api03-<u93>AA
    anthropic-key sk-ant-oat01-<u95>         openai-key sk-proj-<u74>T3BlbkFJ<u74>
    openai-key sk-<a20>T3BlbkFJ<a20>         openrouter-key sk-or-v1-<h64>
    deepseek-key sk-<h32>                    bedrock-key ABSK<b128>
    cerebras-key csk-<l48>                   elevenlabs-key sk_<h48>
    fireworks-key fw_<a24>                   groq-key gsk_<a52>
    huggingface-token hf_<a34>               langsmith-key lsv2_pt_<h32>_<h10>
    nvidia-key nvapi-<u64>                   perplexity-key pplx-<a48>
    pinecone-key pcsk_<a6>_<a63>             replicate-token r8_<a37>
    tavily-key tvly-dev-<a32>                xai-key xai-<a80>
    artifactory-token AKCp<a69>              atlassian-token ATATT3<u177>=<U8>
    bitbucket-password ATBB<a32>             buildkite-token bkua_<h40>
    circleci-token CCIPAT_<a22>_<h40>        clojars-token CLOJARS_<h60>
    crates-token cio<a32>                    docker-token dckr_pat_<u27>
    npm-token npm_<a36>                      nuget-key oy2<l43>
    rubygems-key rubygems_<h48>              sonar-token squ_<h40>
    sourcegraph-token sgp_<h16>_<h40>        alibaba-key LTAI<a20>
    azure-client-secret <a3>8Q~<u34>         cloudflare-token cfut_<a48>
    databricks-token dapi<h32>               digitalocean-token dop_v1_<h64>
    fly-token fo1_<u43>                      google-api-key AIzaSy<u33>
    google-oauth-secret GOCSPX-<u28>         google-oauth-token ya29.<u160>
    heroku-key HRKU-AA<u58>                  neon-key napi_<l64>
    netlify-token nfp_<a36>                  planetscale-token pscale_tkn_<u43>
    pulumi-token pul-<h40>                   render-key rnd_<a28>
    supabase-key sb_secret_<u31>             supabase-token sbp_<h40>
    tailscale-key tskey-auth-<a17>-<a33>     terraform-token <a14>.atlasv1.<a67>
    vercel-token vcp_<a56>                   age-key AGE-SECRET-KEY-1<U58>
    doppler-token dp.st.prd.<a43>            onepassword-token ops_eyJ<a400>
    vault-token hvs.<u95>                    dynatrace-token dt0c01.<U24>.<U64>
    grafana-token glsa_<a32>_<h8>            newrelic-key NRAK-<U27>
    posthog-key phx_<a47>                    sentry-token sntryu_<h64>
    easypost-key EZAK<a54>                   flutterwave-key FLWSECK-<h32>-X
    shippo-token shippo_live_<h40>           shopify-token shpat_<h32>
    stripe-webhook-secret whsec_<a32>        airtable-token pat<a14>.<h64>
    brevo-key xkeysib-<h64>-<a16>            contentful-token CFPAT-<u43>
    dropbox-token sl.<u140>                  facebook-token EAA<a180>
    figma-token figd_<u40>                   linear-key lin_api_<a40>
    mapbox-token sk.eyJ<a80>.<u22>           notion-token ntn_<d11><a35>
    postman-key PMAK-<h24>-<h34>             prefect-key pnu_<a36>
    readme-key rdme_<l70>                    resend-key re_<a8>_<a24>
    adobe-secret p8e-<a32>                   gitlab-token glffct-<u20>
    harness-token pat.<a22>.<h24>.<a20>      maxmind-key <a6>_<a29>_mmk
    cloudflare-token v1.0-<h24>-<h146>       pypi-token pypi-AgEIcHlwaS5vcmc<u50>
    typeform-token tfp_<u59>                 hubspot-token pat-na1-<h8>-<h4>-<h4>-<h4>-<h12>
""".split()  # noqa: SIM905
TOKENS = list(zip(_TOKENS[::2], _TOKENS[1::2], strict=True))

# NAME and VALUE are replaced. Quotes around a value let it hold symbols.
ASSIGNMENTS = [
    ("a.py", 'NAME = "VALUE"'),
    ("a.py", "self.NAME: str | None = 'VALUE'"),
    ("a.py", 'client = Client(region="eu", NAME="VALUE")'),
    ("a.py", 'x = os.getenv("NAME", "VALUE")'),
    ("a.py", 'NAME = os.environ.get("X") or "VALUE"'),
    ("a.py", 'NAME = os.getenv("X", "VALUE")'),
    ("a.py", 'os.environ["NAME"] = "VALUE"'),
    ("a.py", 'NAME: Optional[str] = Field(default="VALUE")'),
    ("a.py", 'NAME = (\n    b"VALUE"\n)'),
    ("a.py", 'parser.add_argument("--NAME", default="VALUE")'),
    ("a.py", 'body = "{\\"NAME\\": \\"VALUE\\"}"'),
    ("a.py", '# NAME = "VALUE"'),
    ("a.py", 'user, NAME = "admin", "VALUE"'),
    ("a.py", 'NAME, port = ("VALUE", 5432)'),
    ("a.py", 'NAME: Annotated[str, Field(min_length=8)] = "VALUE"'),
    ("a.py", 'NAME = \\\n    "VALUE"'),
    ("a.py", 'def get_NAME(self) -> str:\n    return "VALUE"'),
    ("a.js", "const [user, NAME] = ['admin', 'VALUE'];"),
    ("a.js", "const NAME = new TextEncoder().encode('VALUE');"),
    ("a.go", 'user, NAME := "admin", "VALUE"'),
    ("a.rs", 'const NAME: &[u8; 32] = b"VALUE";'),
    ("a.rs", 'env::var("NAME").unwrap_or_else(|_| "VALUE".into())'),
    ("a.yaml", "NAME: !!str VALUE"),
    ("a.ts", "const NAME = process.env.X ?? `VALUE`;"),
    ("a.js", "const c = process.env.NAME || 'VALUE';"),
    ("a.js", "if (req.body.NAME === 'VALUE') {"),
    ("a.jsx", '<Map NAME={"VALUE"} />'),
    ("a.go", 'NAME := []byte("VALUE")'),
    ("a.go", 'const NAME string = "VALUE"'),
    ("a.rs", 'const NAME: &\'static str = "VALUE";'),
    ("a.rs", 'let NAME = String::from("VALUE");'),
    ("A.java", 'config.set_NAME("VALUE");'),
    ("A.cs", 'public string NAME { get; set; } = @"VALUE";'),
    ("a.c", '#define NAME "VALUE"'),
    ("a.c", 'static const char NAME[] = "VALUE";'),
    ("a.php", "define('NAME', 'VALUE');"),
    ("a.rb", "{ :NAME => 'VALUE' }"),
    ("a.r", 'NAME <- "VALUE"'),
    ("a.json", '{"NAME":"VALUE","retries":3}'),
    ("a.tf", 'variable "NAME" {\n  type    = string\n  default = "VALUE"\n}'),
    ("a.config", '<add key="NAME" value="VALUE" />'),
    ("a.xml", "<NAME>VALUE</NAME>"),
    ("a.plist", "<key>NAME</key>\n<string>VALUE</string>"),
    ("a.yaml", "db:\n  NAME: VALUE  # production"),
    ("a.yaml", "NAME: >-\n  VALUE"),
    ("a.yaml", "env:\n  - name: NAME\n    value: VALUE"),
    ("compose.yaml", "environment:\n  - NAME=VALUE"),
    ("a.properties", "spring.datasource.NAME=VALUE"),
    ("a.ini", "NAME = VALUE"),
    ("a.sh", "export NAME=VALUE"),
    ("a.sh", 'run "${NAME:-VALUE}"'),
    ("a.sh", "deploy --NAME VALUE --force"),
    ("a.sh", 'curl "https://api.acme.io/v1?NAME=VALUE&page=2"'),
    ("a.js", "fetch(`https://api.acme.io/v1?NAME=VALUE&q=${query}`)"),
    ("Dockerfile", "ENV NAME VALUE"),
    ("Makefile", "NAME ?= VALUE"),
]
NAMES = """
    password DB_PASSWORD dbPass smtp_pwd passphrase client_secret JWT_SECRET SECRET_KEY apiKey
    APIKEY x-api-key access_token authToken token ENCRYPTION_KEY STRIPE_KEY api_key_prod
    PROJECT_ACCESS_TOKEN SITE_PASSWORD GITHUB_PAT DBPASS ghtoken pepper mistral_key TEAM_TOKEN
    mot_de_passe motDePasseAdmin MDP cle_api clé_secrète jeton_acces
""".split()  # noqa: SIM905
VALUES = ["<a16>", "<a24>", "<a40>", "<h32>", "<h64>", "<u43>", "<b43>=", "<l20>", "live_<a24>"]
LOGINS = [
    ("a.py", 'URL = "postgresql://app:VALUE@db.acme.io:5432/app"'),
    ("a.yaml", "cache: rediss://:VALUE@10.0.3.7:6380"),
    ("a.go", 'sql.Open("mysql", "app:VALUE@tcp(db:3306)/app")'),
    ("A.cs", '"Server=db;User Id=sa;Password=VALUE;Encrypt=true"'),
    ("a.js", "headers: { Authorization: 'Bearer VALUE' }"),
    ("a.sh", 'curl -H "Authorization: Token VALUE" "$URL"'),
    ("a.sh", 'curl -u deploy:VALUE "$URL"'),
    ("a.sh", "mysql -u root -pVALUE shop"),
    ("a.sh", 'echo "VALUE" | docker login -u ci --password-stdin'),
    ("Dockerfile", "RUN echo 'root:VALUE' | chpasswd"),
    ("a.properties", "url=jdbc:oracle:thin:app/VALUE@db:1521:shop"),
    ("a.py", 'API_KEYS = {"prod": "VALUE"}'),
    ("a.json", '{"API key": "VALUE"}'),
    ("a.json", '{"clé api": "VALUE"}'),
    ("a.yaml", "password:\n  VALUE"),
    ("a.sql", "CREATE USER app IDENTIFIED BY 'VALUE';"),
    ("a.sql", "ALTER ROLE app WITH PASSWORD 'VALUE';"),
    ("a.js", "jwt.sign({ id: 1, role: 2 }, 'VALUE')"),
    ("a.py", 'hmac.new(b"VALUE", body)'),
    ("a.py", 'smtp.login(user, "VALUE")'),
    ("a.py", 'requests.get(url, auth=("app", "VALUE"))'),
]
SURROUNDINGS = [
    ("a.py", 'connect("VALUE")'),
    ("a.yaml", "items:\n  - VALUE"),
    ("a.yaml", "# was VALUE"),
    ("README.md", "Use `VALUE`."),
    ("tests/test_a.py", 'x = "first\\nVALUE\\n"'),
    ("a.txt", "https://acme.io/?q=a%20VALUE&b=1"),
    ("package-lock.json", '"resolved": "https://VALUE@acme.io/a.tgz"'),
]

# Harmless under any name, however secret.
STAND_INS = """
    your-api-key-here YOUR_API_KEY_GOES_HERE <your-token> ${DB_PASSWORD} $DATABASE_PASSWORD_2
    ${{secrets.NPM_TOKEN}} {{vault_db_pw_v2}} %(db_password)s %DB_PASSWORD% {settings.api_key}
    changeme-in-production xxxxxxxxxxxxxxxxxxxxxxxx **************** 0123456789abcdef
    abcdefghijklmnopqrstuvwxyz123456 a1b2c3d4e5f6g7h8 00000000-0000-0000-0000-000000000000
    auth.errors.passwordTooShort X-Amz-Security-Token x-amz-sse-kms-key-id oauth2AccessTokenV2
    /run/secrets/db_password ./certs/<a12>.pem https://acme.io/oauth2/<a16> op://prod/<l26>/pw
    arn:aws:secretsmanager:eu-west-1:<d12>:secret:db-<a6> $2b$12$<a53> sha256:<h64>
    pbkdf2_sha256$600000$<a22>$<b43>= ENC[AES256_GCM,data:<b24>] pk_live_<a24> pk_test_<a99>
    sb_publishable_<u31> phc_<a43> 0x<h40> P@ssw0rd123! super-secret-key-for-dev Réinitialiser
    Wachtwoordherstel ^(?=.*[A-Z])(?=.*[0-9]).{8,}$ cGFzc3dvcmQxMjM0NTY= test-token-12345
    ghp_<x36> sk-ant-api03-<x95> AKIA<U9>EXAMPLE sk_live_<x24> hf_<x34> sk-proj-<a6>...<a4>
    xoxb-your-slack-bot-token-goes-here glpat-<x20> django.contrib.auth.hashers.PBKDF2
""".split()  # noqa: SIM905
# Harmless whatever their value.
OTHER_NAMES = """
    checksum etag commit request_id public_key publishableKey key_id client_id cache_key
    idempotencyKey next_page_token password_hash hashed_password token_address secret_name
    recaptcha_site_key author passenger cycle keyboard tokenizer_revision csrf_token monkey
    tenant_key md5_password mot_de_passe_hache auth_request AUTH0_CLIENT TOKEN_MINT bypass
""".split()  # noqa: SIM905
LOOK_ALIKES = [
    ("a.py", "password = get_password(user2, cfg['db'])"),
    ("a.py", "token = base64.b64encode(os.urandom(32))"),
    ("a.py", "key = hmac.new(k1,m2,sha256).digest()"),
    ("a.js", "const token=e.t2||n.x9Q&&r[k3];"),
    ("a.js", "if (typeof secret === 'string') return;"),
    ("a.rs", "let secret: Zeroizing<[u8;32]> = kdf::<Sha256>(ikm);"),
    ("a.json", '{"key": "<h32>", "password": "Mot de passe oublié ?"}'),
    ("a.html", '<script integrity="sha384-<b64>" src="a.js"></script>'),
    ("a.css", "src: url(data:font/woff2;base64,<b4000>);"),
    ("a.yaml", "uses: actions/checkout@<h40>"),
    ("a.yaml", "image: acme/secret-store@sha256:<h64>"),
    ("a.yaml", "url: postgres://postgres:postgres@db:5432/app"),
    ("a.py", 'url = f"postgres://{user}:{quote(db_pw2)}@{host}/app"'),
    ("a.py", 'dsn = "https://<h32>@o1.ingest.sentry.io/42"'),
    ("a.py", 'TWILIO_ACCOUNT = "AC<h32>"'),
    ("a.py", 'if pem.startswith("-----BEGIN RSA PRIVATE KEY-----"):'),
    ("a.pem", "-----BEGIN PUBLIC KEY-----\n<b64>\n<b64>\n-----END PUBLIC KEY-----"),
    ("a.tf", 'ssh_key = "ssh-ed25519 AAAAC3Nza<b59> deploy"'),
    ("a.py", "from hub import hf_hub_download_with_progress_and_retries"),
    ("a.json", '{"src/auth": "<h64>", "next-auth": "github:a/b#<h40>"}'),
    ("cy.json", '{"resetPassword": "Ailosodycyfrinair"}'),
    ("a.go", "privateKey = secp256k1PrivKey"),
    ("a.yaml", "secret: tls-cert-<l10>"),
    ("a.py", 'user, password = "<a20>", read()'),
    ("a.py", 'API_KEYS = {"client_id": "<a20>"}'),
    ("a.py", r"password = re.compile(r'\{([\w-]+)\}(.+)')"),
    ("a.ts", "const Password = graphql.object<{ isSet: boolean }>()"),
    ("a.js", "tokenEncryption: ['A128CBC-HS256']"),
    ("a.py", 'CONTENT_KEY = "<h64>"'),
    ("yarn.lock", 'auth-token: "<a40>"'),
]


@dataclass(frozen=True)
class Sample:
    path: str
    text: str
    value: str = ""


def fill(shape, rng):
    def draw(match):
        return "".join(rng.choices(ALPHABETS.get(match[1], match[1]), k=int(match[2])))

    return re.sub(r"<([a-zU])(\d+)>", draw, shape)


def make(shape, seed=0):
    return fill(shape, random.Random(seed))


def web_token(rng, **claims):
    parts = [{"alg": "HS256", "typ": "JWT"}, claims or {"sub": fill("<d8>", rng)}]
    encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in parts]
    return ".".join([*(part.rstrip("=") for part in encoded), fill("<u43>", rng)])


def private_key(rng, label="RSA PRIVATE KEY", size=600):
    body = textwrap.fill(base64.b64encode(rng.randbytes(size)).decode(), 64)
    return f"-----BEGIN {label}-----\n{body}\n-----END {label}-----"


def notebook(code, as_lines=True):
    source = code.splitlines(keepends=True) if as_lines else code
    return json.dumps({"cells": [{"cell_type": "code", "source": source}]}, indent=1)


def embed(syntax, value, name=""):
    path, template = syntax
    return Sample(path, template.replace("NAME", name).replace("VALUE", value) + "\n", value)


def planted(seed):
    rng = random.Random(seed)
    for _, shape in TOKENS:
        yield embed(rng.choice(SURROUNDINGS), fill(shape, rng))
        yield embed(rng.choice(ASSIGNMENTS), fill(shape, rng), rng.choice(NAMES))
    for syntax in ASSIGNMENTS:
        for name in rng.sample(NAMES, 5):
            yield embed(syntax, fill(rng.choice(VALUES), rng), name)
        yield embed(syntax, fill("<a1><p15>", rng), "db_password")
        yield embed(syntax, web_token(rng), "session")
        yield embed(syntax, str(uuid.UUID(int=rng.getrandbits(128))), "api_key")
    for syntax in LOGINS:
        for shape in ("<a16>", "<h32>", "<u24>"):
            yield embed(syntax, fill(shape, rng))
    for label in ("PRIVATE KEY", "EC PRIVATE KEY", "OPENSSH PRIVATE KEY"):
        key = private_key(rng, label)
        yield embed(("a.pem", "VALUE"), key)
        yield embed(("a.json", '{"k": "VALUE"}'), key.replace("\n", "\\n"))


def hard_negatives(seed):
    rng = random.Random(seed)
    for shape in STAND_INS:
        for syntax in rng.sample(ASSIGNMENTS, 6):
            yield embed(syntax, fill(shape, rng), rng.choice(NAMES))
    for name in OTHER_NAMES:
        for syntax in rng.sample(ASSIGNMENTS, 6):
            yield embed(syntax, fill(rng.choice(VALUES), rng), name)
    for path, shape in LOOK_ALIKES:
        yield Sample(path, fill(shape, rng) + "\n")
