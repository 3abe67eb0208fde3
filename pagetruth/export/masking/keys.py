"""Finding API keys, tokens and passwords, by their form or by the name that they are given."""

import re
from collections.abc import Iterator

from pagetruth.export.masking.escapes import Span

_KEY = re.compile(
    r"""(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z\d]{8,}                       # Stripe
      | sk-(?=[\w-]{0,60}[A-Z])(?=[\w-]{0,60}\d)[\w-]{20,} | sk-[a-f\d]{32,}  # OpenAI, Anthropic
      | gh[pousr]_[A-Za-z\d]{20,} | github_pat_\w{20,} | glpat-[\w-]{20,}
      | xox[a-z]-[A-Za-z\d-]{10,} | xapp-\d-[A-Za-z\d-]{10,}                # Slack
      | hooks\.slack\.com/services/[\w/]{20,} | discord(?:app)?\.com/api/webhooks/[\w/-]{20,}
      | A[KS]IA[A-Z\d]{16}\b | AIza[\w-]{35} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}
      | SG\.[\w-]{16,}\.[\w-]{16,} | SK[a-f\d]{32}\b | sq0(?:atp|csp)-[\w-]{20,}
      | (?:hf|npm|gsk|r8|lin_api|ntn|sbp|dop_v1|shp(?:at|ca|pa|ss))_[A-Za-z\d]{30,}
      | pypi-AgE[\w-]{30,} | hvs\.[\w-]{24,} | dapi[a-f\d]{32} | xai-[A-Za-z\d]{30,}
      | eyJ[\w-]{8,4000}\.[\w-]{2,}(?:\.[\w-]*){1,3}             # a JSON web token
      | -----BEGIN[A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*-----
        (?:[^<>"]{0,12000}?-----END[A-Z\ ]*-----|(?:\s*[A-Za-z\d+/=]{16,})*)""",
    re.VERBOSE | re.ASCII,
)
_KEY_START = re.compile(
    r"[sr]k[_-]|whsec_|gh[pousr]_|github_pat_|glpat-|xox|xapp-|hooks\.sl|discord|A[KS]IA|AIza|ya29"
    r"|GOCSPX|SG\.|SK|sq0|hf_|npm_|gsk_|r8_|lin_api|ntn_|sbp_|dop_|shp|pypi-|hvs\.|dapi|xai-|eyJ"
    r"|-----BEGIN"
)
_LOGIN_IN_URL = re.compile(r"://([^\s/?#@:\"'<>]{0,100}:[^\s/?#\"'<>]{1,200})@[\w\[]")
_BEARER = re.compile(r"b(?:earer|asic) ((?=[a-z_.-]{0,60}\d)[\w.~+/-]{20,}=*)", re.ASCII)

# The last words of names, in lower case.
_PASSWORD = r"password|passwd|passphrase|passcode|passwort|pwd|secret"
_KINDS_OF_KEY = ("api", "access", "secret", "private", "license", "licence", "signing", "account")
_TOKEN = (
    "|".join(rf"{kind}[ _.-]?key" for kind in _KINDS_OF_KEY)
    + r"|token|jwt|csrf|xsrf|authorization|credentials?|signature|session[ _.-]?id|sessid"
)
_NUMBER = r"phone|mobile|tel|fax|card|cc|cvv|cvc|otp"
_IN_QUERY = r"key|sig|auth|code|sid|session|ticket"
_NAME = re.compile(rf"(?:{_PASSWORD}|{_TOKEN})[\s:*\]]*$")
_SEPARATOR = re.compile(r"""[:=](?<=[a-z"'\] ][:=]) ?["']?(?=[^\s"'<>&\\;,(){}\[\]]{3})""")
_NAMED = re.compile(
    rf"""(?:(?P<password>{_PASSWORD})|(?P<token>{_TOKEN})|[?&#;](?P<vague>{_IN_QUERY})
    |(?P<number>(?<![a-z])(?:{_NUMBER})|phone)(?:[_-]?(?:number|num|no))?)["'\]]{{0,2}}[ ]?$""",
    re.VERBOSE,
)
_NAME_ENDINGS = tuple(
    "word wd phrase code wort secret key token jwt srf tion tial tials ture id phone mobile tel fax"  # noqa: SIM905
    " card cc cvv cvc otp sig auth sion ticket number num no".split()
)
_LONGEST_NAME, _LONGEST_REREAD = 24, 2000
_VALUE = re.compile(r"""[^\s"'<>&\\;,(){}\[\]]+""")
_DIGITS = re.compile(r"\+?[\d(][\d+(). -]+\d(?![\w%])")


def key_spans(text: str, lower: str) -> Iterator[Span]:
    """`lower` is the same text in lower case."""
    done = 0
    for start in map(re.Match.start, _KEY_START.finditer(text)):
        before = text[max(0, start - 1) : start]
        is_within = start < done or (before.isascii() and before.isalnum())
        if not is_within and (key := _KEY.match(text, start)):
            yield start, (done := key.end())
    yield from (found.span(1) for found in _LOGIN_IN_URL.finditer(text))
    yield from (found.span(1) for found in _BEARER.finditer(lower))


def named_spans(text: str, lower: str) -> Iterator[Span]:
    """The values in `token=...`, `"apiKey": "..."`, `Password: ...` and `phone=...`."""
    done = 0
    for separator in _SEPARATOR.finditer(lower):
        end, start = separator.span()
        if start < done:
            continue
        before = lower[max(0, end - _LONGEST_NAME) : end]
        if not (before.rstrip("\"'] ").endswith(_NAME_ENDINGS) and (name := _NAMED.search(before))):
            continue
        if not (value := (_DIGITS if name["number"] else _VALUE).match(text, start)):
            continue
        done = value.end() if len(value[0]) > _LONGEST_REREAD else 0
        if name["number"]:
            least = 3 if name["number"] in {"cvv", "cvc", "otp"} else 7
            is_secret = sum(map(str.isdigit, value[0])) >= least
        elif name["password"] and separator[0] == "=" and re.search(r"[?&][\w-]*$", before):
            is_secret = True
        else:
            least = 6 if name["password"] else 8 if name["token"] else 20
            is_secret = looks_secret(value[0], least)
        if is_secret:
            yield value.span()


def is_secret_name(name: str) -> bool:
    return bool(_NAME.search(name[-_LONGEST_NAME:].lower()))


def looks_secret(value: str, least: int) -> bool:
    """False for a word, a date, a colour, an address or a piece of a script."""
    if len(value) < least or re.search(r"\s|://|^[#█]|^/[a-z\d/._-]*$|^[\d.:/-]{0,10}$", value):
        return False
    is_jumbled = len(re.findall(r"[a-z][A-Z]", value)) > len(value) / 6 and len(value) >= 20
    return is_jumbled or any(map(str.isdigit, value))
