"""Reading a phrase, and finding the elements of its kind that have its words."""

import re
from collections import defaultdict
from collections.abc import Iterator

from pagetruth.records.record import Element
from pagetruth.screens.resolver.layout import apart, beside, box_of, in_corner, nth, text_box
from pagetruth.screens.resolver.meanings import could_mean, picture_pattern

_PLACES = ["first", "second", "third", "fourth", "fifth"]
_OPTIONS = {"option", "menuitem", "menuitemcheckbox", "menuitemradio"}
_PRESSED = {"button", "link", "tab", "treeitem", "radio", "checkbox", "switch", *_OPTIONS}
_TYPED = {"textbox", "searchbox", "spinbutton", "combobox"}
_TOGGLED = {"checkbox", "switch", "menuitemcheckbox"}
_ROLES = {
    **dict.fromkeys(["button", "link", "tab", "heading", "menu item", "option"], _PRESSED),
    "expander": _PRESSED,
    **dict.fromkeys(["text field", "input field", "text box"], _TYPED),
    **dict.fromkeys(["checkbox", "switch", "toggle"], _TOGGLED),
    "dropdown": {"combobox", "listbox"},
    "radio button": {"radio", "menuitemradio"},
    "slider": {"slider"},
}
_PHRASE = re.compile(
    rf"""(?: the\ (?:(?P<place>{"|".join(_PLACES)})\ )?
      (?:(?P<state>checked|unchecked|selected|activated)\ )?
      (?: button\ to\ (?P<deed>[^"]+?) | icon\ for\ (?P<purpose>[^"]+?)
        | (?P<icon>[\w ]+?)\ icon | (?P<picture>avatar|logo)
        | (?:"(?P<before>[^"]+)"\ )?(?P<noun>{"|".join(map(re.escape, _ROLES))})
          (?:\ (?:that\ says|labelled|for|showing|with\ the\ placeholder)\ "(?P<after>[^"]+)"
            | \ that\ starts\ with\ "(?P<opening>[^"]+)")? )
      | (?P<command>[A-Z][^"]*?) )
    (?:\ from\ the\ (?P<side>top|left))?
    (?:\ in\ the\ (?:"(?P<title>[^"]+)"\ (?:card|section)|(?P<holder>dialog|open\ menu|table)
      | (?P<corner>(?:top|bottom)\ (?:left|right))\ corner))?
    (?:\ (?P<relation>under|below|above|to\ the\ (?:left|right)\ of|in\ the\ row\ of)
       \ "(?P<anchor>[^"]+)")?""",
    re.VERBOSE,
)
_ARROW = "the arrow of "
_HOLDERS = {
    "dialog": "dialog|modal",
    "open menu": "menu|listbox|drop-?down|flyout|popover",
    "table": "table|grid",
}
_DESCRIBING = (
    "class",
    "id",
    "alt",
    "title",
    "aria-label",
    "href",
    "xlink:href",
    "src",
    "data-icon",
)
# In CSS pixels.
_CAPTION_REACH, _LARGEST_ICON, _ARROW_REACH = 280, 100, 48


class Resolver:
    def __init__(
        self, elements: list[Element], scale: float = 1, size: tuple[float, float] = (1280, 800)
    ) -> None:
        self._size = size
        self._scale = scale
        self._elements = {e.id: e for e in elements if e.visible_box}
        self._controls = [e for e in self._elements.values() if e.role]
        self._below: dict[int, list[Element]] = defaultdict(list)
        self._sayers: dict[str, list[Element]] = defaultdict(list)
        for element in self._elements.values():
            if element.lines:
                self._sayers[_letters("".join(element.line_texts))].append(element)
            for holder in self._lineage(element):
                self._below[holder.id].append(element)
        self._texts = {e.id: self._text_of(e) for e in self._controls}
        self._words = {number: _letters(text) for number, text in self._texts.items()}
        self._descriptions: dict[int, str] = {}

    def resolve(self, phrase: str) -> list[Element]:
        """Every element that the phrase could mean. An ambiguous one gives several, or none."""
        if phrase.startswith(_ARROW):
            return [e for field in self.resolve(phrase[len(_ARROW) :]) for e in self._arrow(field)]
        if not (asked := _PHRASE.fullmatch(phrase)):
            raise ValueError(f"The resolver cannot read {phrase!r}")
        named = self._named(asked)
        found = self._narrowed(named, asked)
        if not asked["place"]:
            return found
        # An ordinal must hold whether or not one counts the controls that are merely similar.
        number, side = _PLACES.index(asked["place"]), asked["side"]
        meant = nth(found, number, side)
        widely = nth(self._narrowed(named + self._similar(asked), asked), number, side)
        return meant if meant and widely and self._overlap(meant[0], widely[0]) else []

    def mentions(self, words: str) -> bool:
        """Whether anything in the image says, or is named, any of the words or their stems."""
        stems = [word[:5] for word in re.findall(r"\w{3,}", words.casefold())] or [words.casefold()]
        for e in self._elements.values():
            named = (
                e.attributes.get(name, "") for name in ("alt", "title", "placeholder", "value")
            )
            own = " ".join([e.text, e.name or "", e.state.value if e.state else "", *named])
            own += self._description(e) if e.category in {"icon", "image"} else ""
            if any(stem in own.casefold() for stem in stems):
                return True
        return False

    def _lineage(self, element: Element | None) -> Iterator[Element]:
        while element:
            yield element
            element = self._elements.get(-1 if element.parent is None else element.parent)

    def _overlap(self, one: Element, other: Element) -> bool:
        pairs = [(one, other), (other, one)]
        return any(above is a for a, b in pairs for above in self._lineage(b))

    def _named(self, asked: re.Match[str]) -> list[Element]:
        if deed := asked["command"] or asked["deed"]:
            return self._doing(deed, is_command=True)
        if asked["purpose"]:
            return self._doing(asked["purpose"], is_command=False)
        if picture := asked["icon"] or asked["picture"]:
            return self._pictures(picture, is_icon=not asked["picture"])
        noun, label = asked["noun"], asked["before"] or asked["after"]
        found = [e for e in self._controls if self._is_a(noun, e)]
        if asked["opening"]:
            return [e for e in found if self._starts_with(e, asked["opening"])]
        if label is None:
            return [e for e in found if e.role == "tab"] if noun == "tab" else found
        if _ROLES[noun] is not _PRESSED:
            return [e for e in found if self._is_labelled(e, label)]
        # A link need not look different from plain words, nor a number's button from a badge.
        is_plain = noun in {"link", "tab", "heading"} or (noun == "button" and label.isdigit())
        plain = self._saying(label) if is_plain else []
        return [e for e in found if self._says(e, label)] + plain

    def _similar(self, asked: re.Match[str]) -> list[Element]:
        """What someone who counts the named controls might count too."""
        noun, label = asked["noun"], asked["before"] or asked["after"] or asked["opening"]
        if not noun:
            return []
        if label:
            return [e for e in self._controls if could_mean(label, self._texts[e.id], False)]
        if _ROLES[noun] & _TYPED:
            return [e for e in self._controls if e.role in _TYPED or self._is_dropdown(e)]
        marks = (e for e in self._elements.values() if max(box_of(e)[2:]) <= 60 * self._scale)
        return [e for e in self._controls if e.role in _TOGGLED | {"radio"}] + [
            e
            for e in marks
            if re.search("checkbox|radio|switch", e.attributes.get("class", ""), re.I)
        ]

    def _narrowed(self, found: list[Element], asked: re.Match[str]) -> list[Element]:
        unique = {e.id: e for e in found}
        found = [e for e in unique.values() if not self._is_part(e, unique)]
        if asked["state"]:
            wanted = asked["state"] != "unchecked"
            found = [e for e in found if e.state and wanted in (e.state.checked, e.state.selected)]
        if asked["holder"]:
            found = [e for e in found if self._is_in(asked["holder"], e)]
        if asked["corner"]:
            found = in_corner(found, asked["corner"], self._size)
        if asked["title"]:
            found = self._under(asked["title"], found)
        if asked["relation"]:
            if len(anchors := self._saying(asked["anchor"])) != 1:
                return []
            found = beside(found, asked["relation"], text_box(anchors[0]), self._scale)
        return found

    def _is_part(self, element: Element, others: dict[int, Element]) -> bool:
        """An option is no part of the dropdown that it hangs from."""
        around = (e for e in self._lineage(element) if e is not element and e.id in others)
        return any(max(apart(box_of(e), box_of(element))) < 0 for e in around)

    def _text_of(self, control: Element) -> str:
        """Without a menu that hangs from it. A record does not say where a child's text goes."""
        hanging = set[int]()
        for part in self._below[control.id][1:]:
            is_placed = part.style.position in {"absolute", "fixed"}
            is_outside = is_placed and max(apart(box_of(part), box_of(control))) > -4 * self._scale
            is_list = part.attributes.get("role") in {"menu", "listbox", "group"}
            if is_outside or is_list or part.parent in hanging:
                hanging.add(part.id)
        parts = (e for e in self._below[control.id] if e.category != "icon" and e.id not in hanging)
        return " ".join(text for e in parts for text in e.line_texts)

    def _saying(self, words: str) -> list[Element]:
        return self._sayers.get(_letters(words), [])

    def _says(self, control: Element, label: str) -> bool:
        """A count beside its words, as in "Issues 13", does not set it apart."""
        unseen = control.attributes.get("value") if control.tag == "input" else control.name
        own = self._words[control.id] or _letters(unseen or "")
        return _letters(label) in {own, own.lstrip("0123456789")}

    def _starts_with(self, control: Element, opening: str) -> bool:
        lines = (text for e in self._below[control.id] for text in e.line_texts[:1])
        return any(
            " ".join(text.split()).casefold().startswith(opening.casefold()) for text in lines
        )

    def _is_a(self, noun: str, control: Element) -> bool:
        if noun == "dropdown":
            return self._is_dropdown(control)
        if noun == "option":
            is_listed = control.role in _PRESSED and self._is_in("open menu", control)
            return is_listed or control.role in _OPTIONS
        if _ROLES[noun] is _PRESSED and control.role == "combobox":
            return noun == "button" and control.tag != "input"
        return control.role in _ROLES[noun] and not (
            _ROLES[noun] is _TYPED and control.tag == "select"
        )

    def _is_dropdown(self, control: Element) -> bool:
        if control.role == "listbox":
            return not any(e.role for e in self._below[control.id][1:])
        given = control.attributes
        near = [*self._below[control.id], *list(self._lineage(control))[1:2]]
        marks = [given.get(name, "") for name in ("role", "data-toggle", "data-bs-toggle")]
        marks += [e.attributes.get("class", "") for e in near]
        return control.role not in _OPTIONS and (
            control.role == "combobox"
            or given.get("aria-haspopup", "false") != "false"
            or bool(re.search(r"(?i)^menu |drop-?down|autocomplete|caret", " ".join(marks)))
        )

    def _arrow(self, dropdown: Element) -> list[Element]:
        """The last button without words at its end. A dropdown with none draws its own arrow."""
        gaps = ((e, apart(box_of(e), box_of(dropdown))) for e in self._controls)
        near = [e for e, (across, down) in gaps if down < 0 and across < _ARROW_REACH * self._scale]
        bare = [e for e in near if e.role == "button" and not self._words[e.id]]
        return [max(bare, key=lambda e: box_of(e)[0], default=dropdown)]

    def _is_labelled(self, field: Element, label: str) -> bool:
        wanted, value = _letters(label), field.state.value if field.state else ""
        words, inside = self._words[field.id], value or field.attributes.get("placeholder", "")
        if wanted in (words, words.lstrip("0123456789"), _letters(inside)):
            return True
        gaps = [max(apart(text_box(e), box_of(field))) for e in self._saying(label)]
        if not gaps or min(gaps) > _CAPTION_REACH * self._scale:
            return False
        is_over = min(gaps) < 0 and field.tag == "input" and _ROLES["text box"] >= {field.role}
        return is_over or _letters(field.name or "") in (wanted, _letters(label + words))

    def _doing(self, asked: str, is_command: bool) -> list[Element]:
        """The controls whose name, tooltip or words mean the same."""
        found = []
        for control in self._controls:
            hints = [
                v for n, v in control.attributes.items() if re.search("title|tip|placeholder", n)
            ]
            is_bare = not re.search(r"[^\W\d]{3}", self._texts[control.id])
            named = [control.name or "", *(hints if is_bare else [])]
            # An icon's name may end in boilerplate of any length.
            starts = is_bare and any(_in_order(asked) in _in_order(name) for name in named)
            if starts or any(
                could_mean(asked, said, is_command) for said in [*named, self._texts[control.id]]
            ):
                found.append(control)
        return found

    def _description(self, element: Element) -> str:
        """Every hint at what a picture or a control without text shows."""
        if element.id not in self._descriptions:
            near = [*self._below[element.id], *list(self._lineage(element))[1:2]]
            hints = [e.attributes.get(name, "")[-200:] for e in near for name in _DESCRIBING]
            hints += [element.name or "", element.text]
            self._descriptions[element.id] = re.sub(r"[_-]", " ", " ".join(hints)).lower()
        return self._descriptions[element.id]

    def _pictures(self, name: str, is_icon: bool) -> list[Element]:
        pattern, found = picture_pattern(name), []
        for element in self._elements.values():
            is_small = max(box_of(element)[2:]) <= _LARGEST_ICON * self._scale
            is_bare = element.role in _PRESSED and not self._words[element.id]
            if (is_small or not is_icon) and (is_bare or element.category in {"icon", "image"}):
                found += [element] if re.search(pattern, self._description(element)) else []
        return found

    def _is_in(self, kind: str, element: Element) -> bool:
        lineage = list(self._lineage(element))
        for number, above in enumerate(lineage):
            marks = [above.tag, above.attributes.get("role", ""), above.attributes.get("class", "")]
            if re.search(_HOLDERS[kind], " ".join(marks[: 2 if kind == "table" else 3]).lower()):
                places = {e.style.position for e in lineage[number : number + 4]}
                if kind != "open menu" or places & {"absolute", "fixed"}:
                    return True
        return False

    def _under(self, title: str, found: list[Element]) -> list[Element]:
        inside: list[Element] = []
        for heading in self._saying(title):
            regions = ({e.id for e in self._below[h.id]} for h in self._lineage(heading))
            inside += next(filter(None, ([e for e in found if e.id in ids] for ids in regions)), [])
        return inside


def _in_order(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", text.casefold())) + " "


def _letters(text: str) -> str:
    """Unordered, like the text of a control's parts."""
    return "".join(sorted(re.sub(r"[\W_]", "", text.casefold())))
