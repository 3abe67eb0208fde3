"""Patterns for sign-in wording and URLs, in many languages."""

import re
from urllib.parse import parse_qs, unquote, urlsplit

from pagetruth.net.urls import PageUrl


def _any_of(words: str) -> str:
    """Join the lines into one pattern, in which a space also matches `-`, `_` or nothing."""
    return re.sub(r"\s*\n\s*", "", words).replace(" ", r"[\s_-]?")


_SIGN_IN = _any_of("""
    log in|log on|sign in|sign on|anmelden|anmeldung|einloggen|connexion|se connecter
    |iniciar sesi[oó]n|acceder|entrar|iniciar sess[aã]o|accedi|inloggen|aanmelden|logga in|logg inn
    |log ind|kirjaudu|zaloguj|logowanie|p[rř]ihl[aá]sit|bejelentkez[eé]s|giri[sş]|masuk
    |[đd][ăa]ng nh[ậa]p|войти|вход|увійти|σύνδεση|تسجيل الدخول|התחברות|लॉग इन|साइन इन
""")
_UNSPACED = "ログイン|サインイン|登录|登入|登錄|로그인|เข้าสู่ระบบ"
SIGN_IN = re.compile(rf"\b(?:{_SIGN_IN})\b|{_UNSPACED}", re.IGNORECASE)
CHANGES_ACCOUNT = re.compile(
    _any_of(r"""
        \b(add|change|connect|create|delete|disable|enable|invite|join|register|reset|save|set
        |sign up|subscribe|update|speichern|[äa]ndern|anlegen|erstellen|registrieren|enregistrer
        |cr[ée]er|modifier|guardar|crear|cambiar|salvar|criar|salva|opslaan|сохранить|создать)\b
        |保存|作成|登録|创建|注册|저장
    """),
    re.IGNORECASE,
)
DEMANDS_SIGN_IN = re.compile(
    _any_of(r"""
        (please|must|need to|have to) (be )?(log|sign)(ged|ed)? in\b
        |(log|sign) in (to continue|again|required)|(session|token) (has )?(expired|timed out)
        |you(['’][rv]e| have| are| were)( been)? (logged|signed) out|not (logged|signed) in\b
        |unauthori[sz]ed|authentication required|sitzung (ist )?abgelaufen|session (a )?expir[ée]
        |sesi[oó]n (ha )?(caducad|expirad)
    """),
    re.IGNORECASE,
)
_SEGMENT = re.compile(
    rf"((wp|user|admin|sso|service)[_-]?)?({_SIGN_IN}|{_UNSPACED}|authenticate)"
    r"([_-]?(page|form))?(\.\w+)?"
)
_PATH = re.compile(r"/(auth|sso|sessions?/new|sessions?[_-]expired)$")
_HOST = re.compile(r"(login|signin|sso|auth|idp)\.")


def is_sign_in_address(page: PageUrl) -> bool:
    """Whether the URL is that of a sign-in page, or an OAuth or SAML sign-in request."""
    address = urlsplit(page.url.lower())
    query, routes = parse_qs(address.query), (address.path, address.fragment.partition("?")[0])
    names = [name for route in routes for name in re.split("[/;!]", unquote(route))]
    names += [value for key in ("action", "do", "page", "view") for value in query.get(key, [])]
    return (
        any(map(_SEGMENT.fullmatch, names))
        or any(_PATH.search(route.rstrip("/")) for route in routes)
        or {"client_id", "redirect_uri"} <= query.keys()
        or "samlrequest" in query
        or bool(_HOST.match(page.hostname) and page.hostname != page.site)
    )
