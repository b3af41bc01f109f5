"""The formats in which providers issue their tokens."""

from dataclasses import dataclass
from functools import partial


@dataclass(frozen=True)
class Format:
    """A token is `lead`, then one of `anchors`, then `body`."""

    rule: str
    kind: str
    anchors: str
    """Literal texts, separated by spaces. A format costs nothing until one of them is seen."""
    body: str
    """A pattern of bounded length, which keeps a scan linear."""
    lead: str = ""
    plugin: str | None = None
    """The detect-secrets plugin that must confirm a match. `body` then only finds its end."""
    labelled: bool = False
    """The anchor is a label, and not part of the value."""
    heuristic: bool = False
    """The token is for a test mode, or its shape is ambiguous, so tests may contain it."""


def _run_of(characters: str, least: int, most: int | None = None) -> str:
    return f"[{characters}]{{{least},{most or least}}}+"


def _base64(least: int, most: int | None = None) -> str:
    return _run_of("A-Za-z0-9+/_-", least, most) + "={0,2}"


_alnum = partial(_run_of, "A-Za-z0-9")
_hex = partial(_run_of, "0-9a-fA-F")
_urlsafe = partial(_run_of, "A-Za-z0-9_-")
_UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

# Where two formats match the same text, the first one names it.
# fmt: off
FORMATS = (
    # Known to detect-secrets
    Format("aws-access-key", "AWS access key", "AKIA ASIA ABIA ACCA", "[A-Z0-9]{16}",
           plugin="aws.AWSKeyDetector"),
    Format("azure-storage-key", "Azure storage key", "AccountKey=", _base64(86, 88),
           plugin="azure_storage_key.AzureStorageKeyDetector", labelled=True),
    Format("discord-token", "Discord bot token", ".", rf"{_urlsafe(6)}\.{_urlsafe(27, 40)}",
           lead="[MNO]" + _urlsafe(23, 25), plugin="discord.DiscordBotTokenDetector"),
    Format("github-token", "GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", _alnum(36, 255),
           plugin="github_token.GitHubTokenDetector"),
    Format("gitlab-token", "GitLab token",
           "glpat- gldt- glft- glsoat- glrt- glcbt- glimt- glptt- glagent- gloas- GR1348941",
           _urlsafe(20, 300) + r"(?!\.[0-9a-z]{2}\.)", plugin="gitlab_token.GitLabTokenDetector"),
    Format("mailchimp-key", "Mailchimp API key", "-us", "[0-9]{1,2}", lead="[0-9a-f]{32}",
           plugin="mailchimp.MailchimpDetector"),
    Format("pypi-token", "PyPI token", "pypi-AgE", _urlsafe(70, 1000),
           plugin="pypi_token.PypiTokenDetector"),
    Format("sendgrid-key", "SendGrid API key", "SG.", rf"{_urlsafe(22)}\.{_urlsafe(43, 50)}",
           plugin="sendgrid.SendGridDetector"),
    Format("slack-token", "Slack token", "xoxa- xoxb- xoxp- xoxo- xoxs- xoxr-", _urlsafe(20, 250),
           plugin="slack.SlackDetector"),
    Format("slack-webhook", "Slack webhook", "https://hooks.slack.com/services/",
           r"T\w{6,14}/B\w{6,14}/" + _alnum(20, 40), plugin="slack.SlackDetector"),
    Format("square-token", "Square token", "sq0csp-", _urlsafe(43, 50),
           plugin="square_oauth.SquareOAuthDetector"),
    Format("stripe-key", "Stripe secret key", "sk_live_ rk_live_", _alnum(24, 250),
           plugin="stripe.StripeDetector"),
    Format("telegram-token", "Telegram bot token", ":", _urlsafe(35), lead="[0-9]{8,10}",
           plugin="telegram_token.TelegramBotTokenDetector"),
    Format("twilio-key", "Twilio API key", "SK", "[0-9a-f]{32}", plugin="twilio.TwilioKeyDetector"),

    # Models and their tooling
    Format("anthropic-key", "Anthropic key", "sk-ant-", r"[a-z]{3,5}\d\d-" + _urlsafe(32, 250)),
    Format("openai-key", "OpenAI API key", "sk-proj- sk-svcacct- sk-admin- sk-None-",
           _urlsafe(40, 250)),
    Format("openai-key", "OpenAI API key", "sk-", _alnum(48)),
    Format("openrouter-key", "OpenRouter API key", "sk-or-v1-", _hex(64)),
    Format("langfuse-key", "Langfuse secret key", "sk-lf-", _UUID),
    Format("deepseek-key", "DeepSeek or DashScope API key", "sk-", _hex(32)),
    Format("bedrock-key", "Amazon Bedrock API key", "ABSK bedrock-api-key-", _base64(100, 3000)),
    Format("cerebras-key", "Cerebras API key", "csk-", _alnum(48)),
    Format("elevenlabs-key", "ElevenLabs API key", "sk_", _hex(48)),
    Format("fireworks-key", "Fireworks API key", "fw_", _alnum(22, 26)),
    Format("firecrawl-key", "Firecrawl API key", "fc-", _hex(32), heuristic=True),
    Format("groq-key", "Groq API key", "gsk_", _alnum(48, 56)),
    Format("huggingface-token", "Hugging Face token", "hf_ api_org_", _alnum(34, 40)),
    Format("langsmith-key", "LangSmith API key", "lsv2_pt_ lsv2_sk_", f"{_hex(32)}_{_hex(10)}"),
    Format("nvidia-key", "NVIDIA API key", "nvapi-", _urlsafe(60, 80)),
    Format("perplexity-key", "Perplexity API key", "pplx-", _alnum(40, 56)),
    Format("pinecone-key", "Pinecone API key", "pcsk_", _urlsafe(50, 90)),
    Format("replicate-token", "Replicate token", "r8_", _alnum(37, 40)),
    Format("tavily-key", "Tavily API key", "tvly- tvly-dev- tvly-prod-", _alnum(32, 60)),
    Format("xai-key", "xAI API key", "xai-", _alnum(70, 90)),

    # Code hosts, registries and CI
    Format("github-token", "GitHub token", "github_pat_", r"\w{60,250}+"),
    Format("gitlab-token", "GitLab token", "glpat- glrt- gldt-",
           _urlsafe(27, 300) + r"(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?"),
    Format("gitlab-token", "GitLab token", "glffct-", _urlsafe(20, 50)),
    Format("artifactory-token", "Artifactory token", "AKCp cmVmdGtu", _alnum(56, 72)),
    Format("atlassian-token", "Atlassian token", "ATATT3 ATCTT3", r"[\w=-]{100,300}+"),
    Format("bitbucket-password", "Bitbucket app password", "ATBB", _alnum(28, 36)),
    Format("buildkite-token", "Buildkite token", "bkua_", _alnum(40, 60)),
    Format("circleci-token", "CircleCI token", "CCIPAT_ CCIPRJ_", f"{_alnum(20, 24)}_{_hex(40)}"),
    Format("clojars-token", "Clojars token", "CLOJARS_", _alnum(60)),
    Format("crates-token", "crates.io token", "cio", _alnum(32)),
    Format("docker-token", "Docker Hub token", "dckr_pat_ dckr_oat_", _urlsafe(24, 40)),
    Format("harness-token", "Harness token", "pat. sat.",
           rf"{_urlsafe(22)}\.{_alnum(24)}\.{_alnum(20)}"),
    Format("npm-token", "npm token", "npm_", _alnum(36, 40)),
    Format("nuget-key", "NuGet API key", "oy2", "[a-z0-9]{43}"),
    Format("octopus-key", "Octopus Deploy API key", "API-", "[A-Z0-9]{26}", heuristic=True),
    Format("pypi-token", "PyPI token", "pypi-AgEIcHl", _urlsafe(58, 1000)),
    Format("rubygems-key", "RubyGems API key", "rubygems_", _hex(48)),
    Format("sonar-token", "SonarQube token", "squ_ sqp_ sqa_", _hex(40)),
    Format("sourcegraph-token", "Sourcegraph token", "sgp_", rf"(?:\w{{5,16}}_)?{_hex(40)}"),

    # Clouds, hosting and databases
    Format("adobe-secret", "Adobe client secret", "p8e-", _alnum(32)),
    Format("alibaba-key", "Alibaba Cloud access key", "LTAI", _alnum(16, 22)),
    Format("azure-client-secret", "Azure client secret", "Q~", r"[\w~.-]{31,34}",
           lead=r"[\w~.-]{3}[0-9]"),
    Format("azure-access-key", "Azure access key", "SharedAccessKey=", _base64(43), labelled=True),
    Format("cloudflare-token", "Cloudflare token", "cfut_ cfat_ cfk_", _alnum(40, 50)),
    Format("cloudflare-token", "Cloudflare token", "v1.0-", f"{_hex(24)}-{_hex(146)}"),
    Format("databricks-token", "Databricks token", "dapi", _hex(32) + r"(?:-\d)?"),
    Format("digitalocean-token", "DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _hex(64)),
    Format("fly-token", "Fly.io token", "fo1_", _urlsafe(43)),
    Format("fly-token", "Fly.io token", "fm1a_ fm1r_ fm2_", _base64(100, 2000)),
    Format("google-api-key", "Google API key", "AIza", _urlsafe(35)),
    Format("google-oauth-secret", "Google OAuth client secret", "GOCSPX-", _urlsafe(28)),
    Format("google-oauth-token", "Google OAuth token", "ya29. ya29.c. 1//0", _urlsafe(50, 2000)),
    Format("heroku-key", "Heroku API key", "HRKU-", _urlsafe(36, 70)),
    Format("infracost-key", "Infracost API key", "ico-", _alnum(32), heuristic=True),
    Format("maxmind-key", "MaxMind licence key", "_mmk", "", lead=f"{_alnum(6)}_{_alnum(29)}"),
    Format("neon-key", "Neon API key", "napi_", _alnum(60, 70)),
    Format("netlify-token", "Netlify token", "nfp_ nfc_ nfo_", _alnum(36, 40)),
    Format("planetscale-token", "PlanetScale token", "pscale_tkn_ pscale_pw_ pscale_oauth_",
           r"[\w=.-]{31,63}[\w=-]"),
    Format("openshift-token", "OpenShift token", "sha256~", _urlsafe(43)),
    Format("pulumi-token", "Pulumi token", "pul-", _hex(40)),
    Format("render-key", "Render API key", "rnd_", _alnum(28, 32)),
    Format("scalingo-token", "Scalingo token", "tk-us-", _urlsafe(48)),
    Format("supabase-key", "Supabase secret key", "sb_secret_", _urlsafe(28, 50)),
    Format("supabase-token", "Supabase access token", "sbp_ sbp_v0_ sbp_oauth_", _alnum(40)),
    Format("tailscale-key", "Tailscale key", "tskey-", "[a-z]{3,8}-" + _urlsafe(28, 90)),
    Format("terraform-token", "Terraform Cloud token", ".atlasv1.", _urlsafe(60, 90),
           lead=_alnum(14)),
    Format("vercel-token", "Vercel token", "vcp_ vck_ vci_ vca_ vcr_", _alnum(50, 64)),

    # Secret stores
    Format("age-key", "age secret key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
    Format("doppler-token", "Doppler token", "dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit.",
           r"(?:[a-z0-9_-]{2,35}\.)?" + _alnum(40, 44)),
    Format("onepassword-token", "1Password token", "ops_eyJ", _base64(200, 2000)),
    Format("vault-token", "Vault token", "hvs. hvb. hvr.", _urlsafe(24, 500)),

    # Monitoring
    Format("dynatrace-token", "Dynatrace token", "dt0c01.", rf"{_alnum(24)}\.{_alnum(64)}"),
    Format("grafana-token", "Grafana token", "glsa_", f"{_alnum(32)}_{_hex(8)}"),
    Format("grafana-token", "Grafana token", "glc_ eyJrIjoi", _base64(32, 400)),
    Format("newrelic-key", "New Relic key", "NRAK- NRII- NRAA-", _urlsafe(27, 32)),
    Format("posthog-key", "PostHog personal key", "phx_", _alnum(40, 52)),
    Format("sentry-token", "Sentry token", "sntryu_ sntrya_", _hex(64)),
    Format("sentry-token", "Sentry token", "sntrys_", r"[\w+/=]{60,400}+"),

    # Payments and commerce
    Format("braintree-token", "Braintree token", "access_token$production$",
           rf"{_alnum(16)}\${_hex(32)}"),
    Format("easypost-key", "EasyPost API key", "EZAK", _alnum(54)),
    Format("flutterwave-key", "Flutterwave secret key", "FLWSECK-", _hex(32) + "-X"),
    Format("plaid-token", "Plaid access token", "access-production-", _UUID),
    Format("shippo-token", "Shippo token", "shippo_live_", _hex(40)),
    Format("shopify-token", "Shopify token", "shpat_ shpca_ shppa_ shpss_", _hex(32)),
    Format("square-token", "Square token", "sq0atp-", _urlsafe(22, 60)),
    Format("square-token", "Square token", "EAAA", _urlsafe(60)),
    Format("stripe-test-key", "Stripe test key", "sk_test_ rk_test_", _alnum(24, 250),
           heuristic=True),
    Format("stripe-webhook-secret", "Stripe webhook secret", "whsec_", _base64(32, 70)),

    # Mail, chat and workplace tools
    Format("airtable-token", "Airtable token", "pat", rf"{_alnum(14)}\.{_hex(64)}"),
    Format("brevo-key", "Brevo key", "xkeysib- xsmtpsib-", f"{_hex(64)}-{_alnum(16)}"),
    Format("contentful-token", "Contentful token", "CFPAT-", _urlsafe(40, 64)),
    Format("discord-webhook", "Discord webhook",
           "https://discord.com/api/webhooks/ https://discordapp.com/api/webhooks/",
           r"\d{17,20}/" + _urlsafe(60, 80)),
    Format("dropbox-token", "Dropbox token", "sl. sl.u.", _urlsafe(130, 2000)),
    Format("facebook-token", "Facebook token", "EAA", _alnum(90, 400)),
    Format("figma-token", "Figma token", "figd_", _urlsafe(38, 50)),
    Format("hubspot-token", "HubSpot token", "pat-na1- pat-na2- pat-eu1-", _UUID),
    Format("linear-key", "Linear API key", "lin_api_ lin_oauth_", _alnum(40, 64)),
    Format("mailgun-key", "Mailgun API key", "key-", _hex(32), heuristic=True),
    Format("mapbox-token", "Mapbox secret token", "sk.eyJ",
           rf"{_urlsafe(20, 300)}\.{_urlsafe(20, 24)}"),
    Format("notion-token", "Notion token", "ntn_ secret_", _alnum(43, 46)),
    Format("postman-key", "Postman API key", "PMAK-", f"{_hex(24)}-{_hex(34)}"),
    Format("prefect-key", "Prefect API key", "pnu_ pnb_", _alnum(36)),
    Format("readme-key", "ReadMe API key", "rdme_", _alnum(70)),
    Format("resend-key", "Resend API key", "re_", f"{_alnum(8)}_{_alnum(24)}"),
    Format("slack-token", "Slack token", "xapp- xoxe- xoxc- xoxe.xoxp- xoxe.xoxb-",
           r"\d{1,14}-" + _urlsafe(30, 250)),
    Format("teams-webhook", "Microsoft Teams webhook", "IncomingWebhook/", f"{_hex(32)}/{_UUID}",
           labelled=True),
    Format("typeform-token", "Typeform token", "tfp_", _urlsafe(44, 64)),
)
# fmt: on
