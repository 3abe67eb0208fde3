"""Recognising a request that signs out, or changes the credentials of whoever sends it.

It errs towards yes: nothing says which of an application's users is the one who is signed in.
"""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from pagetruth.net.urls.action_urls import says_sign_out
from pagetruth.net.urls.action_words import words_of

_SECRET = (
    r"pass ?(word|wd|wort|phrase|code|key)s?|pwd|mot de passe|contrasena|senha|wachtwoord|пароль"
    r"|2 fa|mfa|t?otp|two factor|webauthn|credentials?|(recovery|backup|scratch) codes?"
    r"|(api|access|auth|personal|ssh|gpg|secret) (keys?|tokens?)"
)
_SECRET_FIELD = re.compile(rf"\b({_SECRET})\b")
_SECRET_PLACE = re.compile(rf"\b({_SECRET}|tokens?|sessions?)\b")
_RENEWAL = re.compile(r"\brefresh (token|session)\b|\b(token|session)s? refresh\b")
_ACCOUNT = r"my ?account|accounts?|profiles?|me|users?|members?|viewer|konto|compte|cuenta"
_ACCOUNT_PLACE = re.compile(rf"\b({_ACCOUNT}|settings|preferences)\b")
_IDENTITY = re.compile(
    r"\b(e ?mails?|user ?name|login|keys?|security|applications|oauth|is active)\b"
)
_ENDING = "delete|destroy|remove|close|cancel|deactivate|disable|erase"
_ENDS_ACCOUNT = re.compile(
    rf"\b({_ENDING})( my| own| current)? ({_ACCOUNT})\b|\b({_ACCOUNT})( \d+)? ({_ENDING})\b"
)
_CHANGES_IDENTITY = re.compile(r"\b(change|update|set|add|new|primary) (e ?mail|user ?name)\b")
_IS_ACCOUNT = re.compile(rf"\b({_ACCOUNT})( (\d+|[a-f]+|current|delete))*$")
_MULTIPART_FIELD = re.compile(r'; name="([^"]*)"[^\r]*\r\n(?:[^\r]+\r\n)*\r\n([^\r]*)')
_JSON_FIELD = re.compile(r'"([^"\\]{1,80})"\s*:\s*(?:"((?:[^"\\]|\\.)*)"|([\w{\[]))')
_COMMAND_FIELD = re.compile(r"(_?(method|action)|do|op|cmd|command|intent|operationName)")
_MUTATION = re.compile(r"^\s*mutation\b")


def touches_own_account(method: str, url: str, body: bytes = b"", page_url: str = "") -> bool:
    """`page_url` is where it is sent from. A GET counts only if it signs out."""
    parts = urlsplit(url)
    fields = parse_qsl(parts.query, keep_blank_values=True) + _fields_of(body)
    commands = [v for name, v in fields if _COMMAND_FIELD.fullmatch(name) or _MUTATION.match(v)]
    steps = [*unquote(parts.path).split("/"), *commands]
    if any(map(says_sign_out, [*steps, *(name for name, _ in fields)])):
        return True
    place = _spaced(" ".join(steps))
    if method == "GET":
        return bool(_ENDS_ACCOUNT.search(place))
    filled = _spaced(" ".join(name for name, value in fields if value))
    here = urlsplit(page_url)
    is_of_account = _ACCOUNT_PLACE.search(f"{place} {filled} {_spaced(here.path + here.fragment)}")
    is_deletion = "delete" in map(str.lower, [method, *commands])
    return bool(
        _SECRET_PLACE.search(_RENEWAL.sub("", place))
        or _SECRET_FIELD.search(re.sub(r"\b(auth|access) token\b", "", filled))
        or _ENDS_ACCOUNT.search(f"{place} , {filled}")
        or _CHANGES_IDENTITY.search(f"{place} , {filled}")
        or (is_deletion and _IS_ACCOUNT.search(place))
        or (is_of_account and _IDENTITY.search(f"{place} {filled}"))
    )


def _fields_of(body: bytes) -> list[tuple[str, str]]:
    text = body.decode(errors="replace")
    if text.startswith("--"):
        return _MULTIPART_FIELD.findall(text)
    if text.lstrip().startswith(("{", "[")):
        return [(name, quoted or bare) for name, quoted, bare in _JSON_FIELD.findall(text)]
    return parse_qsl(text, keep_blank_values=True)


def _spaced(text: str) -> str:
    return " ".join(words_of(text))
