"""Screens that no visitor would get, and that a model must not learn from."""

import re
from collections.abc import Iterator

from pagetruth.browser.states.widgets import complains
from pagetruth.records.labels import Category, Doubt, Flag
from pagetruth.records.record import Element
from pagetruth.tasks.view import View

_ERROR = re.compile(
    r"(?i)\W*(error\W*)?([45]\d\d\W*)?((page|file|element) )?(not found|does not exist|forbidden"
    r"|access denied|permission denied|(internal )?server error|something went wrong)\W*"
    r"|\W*((oops|sorry)\W*)?((an? )?(unexpected |unknown )?error (has )?occurr?ed|application error"
    r"|(failed|unable) to (load|fetch)|could(n['’]t| not) load)\b.*"
)
_WAITING = re.compile(r"(?i)spinner|skeleton|\b(is-)?loading\b")


def is_error_page(view: View) -> bool:
    """An application with a router answers with 200, and says so in words."""
    record = view.record
    headings = (e for e in record.elements if e.lines and _is_prominent(view, e))
    return (
        record.status >= 400
        or Flag.BLANK in record.flags
        or any(_ERROR.fullmatch(element.text) for element in headings)
    )


def lacks_content(view: View, *whole: View) -> bool:
    """Whether it shows a complaint, a spinner or a broken picture that none of `whole` does."""
    return not set(_signs_of_lack(view)) <= {s for each in whole for s in _signs_of_lack(each)}


def _is_prominent(view: View, element: Element) -> bool:
    return any(
        e.category is Category.HEADING or e.attributes.get("role") == "alert"
        for e in (element, *view.ancestors(element))
    )


def _signs_of_lack(view: View) -> Iterator[str]:
    for element in view.record.elements:
        if not element.visible_box:
            continue
        given = element.attributes
        if complains(element.text) or _WAITING.fullmatch(element.text.strip(".… ")):
            yield element.text
        elif element.uncertain is Doubt.NOT_LOADED and element.tag == "img":
            yield given.get("src", "")
        elif given.get("aria-busy") == "true" or (
            given.get("role") == "progressbar" and "aria-valuenow" not in given
        ):
            yield "busy"
        elif element.tag != "img" and (found := _WAITING.search(given.get("class", ""))):
            yield found[0]
