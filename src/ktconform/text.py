"""Text from a cluster or a user's file, made fit to show."""

import re

_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_CREDENTIALS = re.compile(
    r"(?<=://)[^/\s]+(?=@)|(?<=[Bb]earer )[\w.~+/=-]{8,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)",
    re.DOTALL,
)


def printable(text: str) -> str:
    """Spells out control characters other than tab and newline, so that no terminal or parser acts on them."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def redacted(text: str) -> str:
    """The text without the passwords in addresses, tokens and private keys that a program may have printed."""
    return _CREDENTIALS.sub("[redacted]", text)
