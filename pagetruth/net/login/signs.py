"""Detecting from a page's record whether the visitor is signed out."""

import contextlib
import re
from dataclasses import dataclass
from urllib.parse import urljoin

from pagetruth.net.login.words import (
    CHANGES_ACCOUNT,
    DEMANDS_SIGN_IN,
    SIGN_IN,
    is_sign_in_address,
)
from pagetruth.net.urls import PageUrl, parse_url
from pagetruth.net.urls.action_urls import says_sign_out
from pagetruth.records.labels import Category
from pagetruth.records.record import Element, Record

_MARGINS = {"aside", "footer", "header", "nav"}
_MARGIN_ROLES = {"banner", "complementary", "contentinfo", "navigation"}
_TYPED_IN = {"", "email", "password", "tel", "text"}
_USER_FIELD = re.compile(r"user|e-?mail|login|identifier", re.IGNORECASE)
_HOME = re.compile(r"/?((index|default|home)(\.\w+)?|[a-z]{2}([-_][a-z]{2})?)?", re.IGNORECASE)
_LONGEST_CAPTION = 60
_BARE, _SHORT = 40, 400
"""Thresholds in characters of text, outside the form, header, footer and menus."""


@dataclass(frozen=True)
class LoginSigns:
    demand: str = ""
    """How the page asks for a sign-in in place of its content, if it does."""
    shows_sign_in: bool = False
    offers_sign_out: bool = False
    """The control may be hidden, as in a menu."""

    @property
    def offers_sign_in(self) -> bool:
        return self.shows_sign_in and not self.offers_sign_out


def signs_of(record: Record) -> LoginSigns:
    page = _Page(record)
    signs_out = any(map(says_sign_out, page.captions(page.all_controls)))
    signs_in = any(map(SIGN_IN.search, page.captions(page.controls)))
    try:
        asked, final = parse_url(record.url), parse_url(record.final_url)
    except ValueError:  # a page of the user's own may be about:blank
        return LoginSigns("", signs_in, signs_out)
    if is_sign_in_address(asked):
        return LoginSigns("", signs_in, signs_out)
    has_moved = (asked.hostname.removeprefix("www."), _path(asked)) != (
        final.hostname.removeprefix("www."),
        _path(final),
    )
    was_sent_home = (_HOME.fullmatch(_path(final)) and not _HOME.fullmatch(_path(asked))) or (
        has_moved and _path(final) == _path(asked.document)
    )
    if is_sign_in_address(final) or (was_sent_home and signs_in and not signs_out):
        demand = leads_to(final)
    elif page.is_sign_in_form(has_moved, signs_out) or (not signs_out and page.is_notice()):
        demand = leads_to(final) if has_moved else "asks for a sign-in"
    else:
        demand = ""
    return LoginSigns(demand, signs_in, signs_out)


def leads_to(page: PageUrl) -> str:
    """Describe a redirect to a sign-in page, omitting the query, which may hold a secret."""
    path, route = re.split("[?#;]", page.rest)[0], re.split("[?;&]", page.route)[0]
    return f"leads to a sign-in at {page.origin}{path}{route and '#'}{route}"


def _path(page: PageUrl) -> str:
    return page.path.rstrip("/").lower()


class _Page:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._marginal: set[int | None] = set()
        self._form_of: dict[int | None, Element | None] = {}
        self._headings: list[str] = []
        in_heading: set[int | None] = set()
        for element in record.elements:
            own, parent = element.id, element.parent
            is_margin = element.tag in _MARGINS or element.attributes.get("role") in _MARGIN_ROLES
            if is_margin or parent in self._marginal:
                self._marginal.add(own)
            self._form_of[own] = element if element.tag == "form" else self._form_of.get(parent)
            if element.category is Category.HEADING or parent in in_heading:
                in_heading.add(own)
                if element.lines and own not in self._marginal:
                    self._headings.append(element.text)
        self.all_controls = [
            e for e in record.elements if e.role or e.tag in {"a", "button", "form"}
        ]
        self.controls = [e for e in self.all_controls if e.visible_box]
        self._main = [e for e in record.elements if e.visible_box and e.id not in self._marginal]

    def captions(self, controls: list[Element]) -> list[str]:
        texts = (text for e in controls for text in (e.name or "", e.text))
        return [text for text in texts if 0 < len(text) <= _LONGEST_CAPTION]

    def is_sign_in_form(self, has_moved: bool, signs_out: bool) -> bool:
        """Whether the page is mainly a sign-in form, or the first step of one."""
        fields = [e for e in self._main if e.tag in {"input", "textarea"} and _is_text_field(e)]
        passwords = [e for e in fields if _attribute(e, "type") == "password"]
        users = [e for e in fields if _USER_FIELD.search(" ".join(e.attributes.values()))]
        if len(passwords) > 1 or not (passwords or users):
            return False
        field = (passwords or users)[0]
        form = self._form_of[field.id]
        inside = [e for e in self._main if self._form_of[e.id] is form]
        buttons = self.captions([e for e in inside if e.category is Category.BUTTON])
        is_offered = any(map(SIGN_IN.search, buttons))
        if sum(self._form_of[e.id] is form for e in fields) > (3 if passwords else 1) or (
            not is_offered and any(map(CHANGES_ACCOUNT.search, buttons + self._headings[:1]))
        ):
            return False
        rest = sum(len(e.text) for e in self._main if not form or self._form_of[e.id] is not form)
        if has_moved and passwords and rest < _SHORT:
            return True
        if self._title_asks():
            return is_offered or not signs_out
        is_wanted = "username" in _attribute(field, "autocomplete") and has_moved
        is_sign_in = is_offered or is_wanted or self._posts_to_sign_in(form)
        # If the page has its own heading, the form is only a box on a page about something else.
        has_subject = self._headings and len(self._headings + self.controls) > len(inside) + 2
        if is_sign_in:
            return has_moved or rest < (_BARE * 3 if has_subject else _SHORT)
        return bool(passwords) and rest < _BARE and not signs_out and len(fields) == 2

    def is_notice(self) -> bool:
        """Whether the page only asks the visitor to sign in, perhaps with a provider's button."""
        text = " ".join(e.text for e in self._main if e.lines)
        is_offered = any(
            SIGN_IN.search(caption) or caption.lower().startswith("continue with")
            for caption in self.captions([e for e in self._main if e.role])
        )
        is_demanded = DEMANDS_SIGN_IN.search(text) and (is_offered or len(text) < 2 * _BARE)
        return len(text) < _SHORT and bool(is_demanded or (is_offered and self._title_asks()))

    def _title_asks(self) -> bool:
        titles = [self._record.title, *self._headings[:1]]
        return any(SIGN_IN.search(text) or DEMANDS_SIGN_IN.search(text) for text in titles)

    def _posts_to_sign_in(self, form: Element | None) -> bool:
        with contextlib.suppress(ValueError):
            if form and (action := form.attributes.get("action")):
                return is_sign_in_address(parse_url(urljoin(self._record.final_url, action)))
        return False


def _attribute(element: Element, name: str) -> str:
    return element.attributes.get(name, "").lower()


def _is_text_field(field: Element) -> bool:
    return _attribute(field, "type") in _TYPED_IN
