"""JSON with comments and trailing commas."""

import re
from fnmatch import fnmatchcase

STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
"""An unclosed string ends with its line, which keeps matching linear."""

_EXTRAS = (
    re.compile(rf"({STRING})|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"),
    re.compile(rf"({STRING})|,(?=\s*+[}}\]])"),
)
"""Comments, then trailing commas. Strings are matched so that they are stepped over."""

_FILES = (
    *("*.jsonc", "*.code-workspace", "*.code-snippets", "*/.vscode/*", "*/.zed/*"),
    *("*/tsconfig*.json", "*.tsconfig.json", "*/tsconfig/*", "*/jsconfig*.json", "*/tsdoc.json"),
    *("*/.devcontainer/*", "*/devcontainer.json", "*/.devcontainer.json", "*/Code/User/*"),
    *("*/.eslintrc.json", "*/.oxlintrc.json", "*/.oxfmtrc.json", "*/tslint.json", "*/knip.json"),
    *("*/.babelrc.json", "*/babel.config.json", "*/deno.json", "*/turbo.json", "*/nx.json"),
    *("*/rush.json", "*/api-extractor*.json", "*/typedoc.json", "*/wrangler.json"),
    *("*/pyrightconfig.json", "*/cspell.json", "*/.cspell.json", "*/.markdownlint.json"),
    *("*/appsettings*.json", "*/launchSettings.json", "*/global.json", "*/.mocharc.json"),
    *("*/language-configuration.json", "*-color-theme.json", "*/renovate.json", "*/angular.json"),
)
"""Files whose readers allow comments and trailing commas."""


def is_allowed(path: str) -> bool:
    return any(fnmatchcase(f"/{path}", pattern) for pattern in _FILES)


def as_json(text: str) -> str:
    """Replace comments and trailing commas with spaces, so that offsets are preserved."""
    for pattern in _EXTRAS:
        text = pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    return text
