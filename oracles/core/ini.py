"""Reads INI files, such as setup.cfg and tox.ini."""

from functools import lru_cache


@lru_cache(maxsize=32)
def sections(
    text: str, *, strict: bool = False, inline_comments: str = ""
) -> dict[str, dict[str, str]] | None:
    """Parse a file, or return `None` if it is broken. `strict` refuses a repeated key."""
    import configparser  # Most hooks read no INI file.

    parser = configparser.RawConfigParser(strict=strict, inline_comment_prefixes=inline_comments)
    try:
        parser.read_string(text)
    except configparser.Error:
        return None
    return {name: dict(parser[name]) for name in parser.sections()}
