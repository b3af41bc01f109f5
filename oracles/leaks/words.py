"""Splits identifiers into words."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"(?i:s3|i18n)|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A key that is named after one of these opens an account. Stores and trackers are left out, since
# an `s3_key` or a `jira_key` names a thing in them.
PROVIDERS = word_set("""
    adyen airtable algolia amplitude anthropic assemblyai aws azure binance bing braintree brave
    brevo bugsnag claude cloudflare cloudinary cohere coinbase contentful datadog dd deepgram deepl
    deepseek discord elevenlabs exa facebook fcm finnhub firecrawl gemini gh giphy github gitlab
    gmaps google grafana groq heroku hf honeycomb hubspot huggingface infura intercom langchain
    langsmith mailchimp mailgun mailjet mandrill mapbox maps mistral mixpanel mollie netlify
    newrelic newsapi notion npm okta omdb openai openrouter openweather openweathermap ovh pagerduty
    paypal perplexity pinecone plaid postmark pypi rapidapi razorpay resend rollbar scaleway
    sendgrid sendinblue sentry serpapi serper shodan shopify slack spotify stripe supabase tavily
    telegram tmdb twilio twitter vercel virustotal wandb weather youtube zendesk
""")


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, ...]:
    """Split a name: `userEmail`, `USER_EMAIL` and `user-email` all give `("user", "email")`."""
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return tuple(word.lower() for word in _WORD.findall(unaccented))


def joined(name: str) -> str:
    return "".join(words_of(name))
