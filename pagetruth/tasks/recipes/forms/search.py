"""Searching and filtering by typing a word that the page has results for."""

import functools
import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from urllib.parse import unquote_plus, urljoin

from pagetruth.records.record import Element
from pagetruth.records.trajectories import Condition, TaskKind
from pagetruth.screens.screen import Control, plain
from pagetruth.screens.visual import Look
from pagetruth.screens.visual.page import font_size, rows_of
from pagetruth.tasks.attempt import Attempt, DropError, Dropped
from pagetruth.tasks.environment import Environment
from pagetruth.tasks.recipes.base import Goal, Proposal
from pagetruth.tasks.recipes.forms import sending
from pagetruth.tasks.recipes.forms.fields import (
    SEARCH,
    Field,
    leads_to_itself,
    reach_field,
    read_forms,
    read_outcome,
)
from pagetruth.tasks.recipes.forms.filling import enter_text
from pagetruth.tasks.view import View

_AROUND = {"nav", "header", "footer", "aside", "thead", "button", "label", "time"}
_AROUND_ROLES = {"navigation", "banner", "contentinfo", "menu", "menubar", "tablist", "toolbar"}
_VAGUE = """about after again also been before being between could does each every first from have
here into just last learn more most much only other over read same should show some such than that
their them then there these they this those through under until very view were what when where which
while will with without would your yesterday today days hours minutes weeks months years"""
_LISTED = {"a", "td", "li", "article"}
_WORD = re.compile(r"(?<![\w'’@./-])[^\W\d_]{4,14}(?![\w'’@/-])")
_OTHER = re.compile("(?i)filter|find|close|clear|submit|save")
_NOTHING = re.compile(r"(?i)\b(no|0)( \w+){0,2} (results|match|found)|nothing (was )?found")
_COUNT = re.compile(r"\d[\d,.]*k?\s.*|\w+\s\(\d+\)")
_LIST_NAME = re.compile(r"(?!Settings|Actions|News)((?:[A-Z]\w+ )?[A-Za-z]+[^\Wsu]s)(?: ?\d+)?")
_FEWEST_ROWS, _MOST_LISTS = 2, 3


def search(page: View, environment: Environment, rng: random.Random) -> Iterator[Proposal]:
    named = [control for control in page.controls if _is_for_search(control)]
    boxes = [control for control in named if control.element.tag == "input"]
    openers = [control for control in named if control.look in {Look.ICON, Look.BUTTON}]
    if not (boxes or openers):
        return
    # One in the page's body searches what the page lists. The site's own may find none of it.
    box = min(boxes or openers, key=lambda control: _is_around(page, control.element))
    is_own = not _is_around(page, box.element)
    most = 3 if is_own and environment.is_disposable else 2
    for number, word in enumerate(_words_on(page, box, rng)[:most]):
        run = functools.partial(_search, page, box, word, number == 1, random.Random(rng.random()))
        is_particular = is_own and (environment.is_disposable or not number)
        yield Proposal(TaskKind.SEARCH, f"{box.label} {word if is_particular else number}", run)


def search_lists(page: View, environment: Environment, rng: random.Random) -> Iterator[Proposal]:
    """In a list that a link such as "Issues" leads to. On the live web no search would run."""
    named = [(c, found[1]) for c in page.controls if (found := _LIST_NAME.fullmatch(c.label))]
    uses = Counter(plain(name) for _, name in named)
    links = [
        (control, name)
        for control, name in named
        if environment.is_disposable
        and "/" in control.element.attributes.get("href", "")
        and control.source == "words"
        and uses[plain(name)] == 1
        and control.box[1] / page.scale < page.record.viewport.height
        and not any(e.tag == "footer" for e in page.ancestors(control.element))
        and not leads_to_itself(page, control)
    ]
    for link, name in rng.sample(links, min(len(links), _MOST_LISTS)):
        run = functools.partial(_search_list, link, name, random.Random(rng.random()))
        yield Proposal(TaskKind.SEARCH, link.element.attributes["href"], run)


async def _search_list(link: Control, name: str, rng: random.Random, attempt: Attempt) -> Goal:
    url = urljoin(attempt.view.record.final_url, link.element.attributes["href"])
    if not (await attempt.harmless([link]) and await attempt.environment.may_visit(url)):
        raise DropError(Dropped.NO_TARGET, f"{url} may not be visited")
    await attempt.click(await attempt.reach(link))
    view = attempt.view
    for box in view.controls:
        # The site's own box is on the first page too, which would make the link a detour.
        is_own = box.element.tag == "input" and not _is_around(view, box.element)
        if is_own and _is_for_search(box) and (words := _words_on(view, box, rng)):
            goal = await _search(view, box, words[0], rng.random() < 0.5, rng, attempt)
            place = rng.choice([f'In "{name}",', f'Under "{name}",', f'Go to "{name}" and'])
            return goal._replace(words=f"{place} {goal.words[0].lower()}{goal.words[1:]}")
    raise DropError(Dropped.NO_TARGET, f"{name} has no list to search")


def _is_for_search(control: Control) -> bool:
    given = control.element.attributes
    if control.element.tag != "input":
        is_short = len(control.label.split()) <= 3
        return bool(is_short and SEARCH.search(control.label) and not _OTHER.search(control.label))
    names = (control.label, *(given.get(name, "") for name in ("type", "name", "placeholder")))
    return control.look in {Look.TEXT_INPUT, Look.SELECT} and any(map(SEARCH.search, names))


def _is_around(page: View, element: Element) -> bool:
    """Whether it is in the page's menus and margins, and no part of its content."""
    lineage = element, *page.ancestors(element)
    is_in_main = any("main" in {e.tag, e.attributes.get("role")} for e in lineage)
    tags = _AROUND - {"header"} if is_in_main else _AROUND
    return any(e.tag in tags or e.attributes.get("role") in _AROUND_ROLES for e in lineage)


def _words_on(page: View, box: Control, rng: random.Random) -> list[str]:
    """Best first. The titles of a list are its largest linked texts with the most words."""
    columns, repeats = defaultdict(list), Counter(e.text for e in page.screen.lasting)
    top = 0 if _is_around(page, box.element) else box.box[1]
    for element in (e for e in page.screen.lasting if e.lines[0][1] >= top):
        # What every row repeats, such as "Edit", is no title, nor is a count such as "3 Open".
        is_own = repeats[element.text] == 1 and not _COUNT.fullmatch(element.text)
        if is_own and not _is_around(page, element):
            lineage = [element, *page.ancestors(element)]
            left = next((e.box[0] for e in lineage if e.tag == "td" and e.box), None)
            is_title = any(re.fullmatch(r"a|h\d", e.tag) for e in lineage[:3])
            prominence = font_size(element) ** 2 * (3 if is_title else 1)
            columns[prominence, left, " ".join(e.tag for e in lineage)].append(element)
    ranked = []
    for (prominence, _, _), elements in columns.items():
        texts, rows = [e.text for e in elements], rows_of(e.lines[0] for e in elements)
        uses = Counter(word for text in texts for word in dict.fromkeys(_WORD.findall(text)))
        most = max(1, len(texts) / 2)
        own = [word for word in uses if uses[word] <= most and word.lower() not in _VAGUE.split()]
        weight = prominence * min(len(own), 12)
        if len(rows) >= _FEWEST_ROWS:
            ranked.append((weight, rng.sample(own, len(own))))
    return list(dict.fromkeys(word for _, own in sorted(ranked, reverse=True) for word in own))


async def _search(
    page: View, box: Control, word: str, opens_result: bool, rng: random.Random, attempt: Attempt
) -> Goal:
    field, place = await _field_for(attempt, page, box)
    field, control = await reach_field(attempt, field)
    before = await read_outcome(attempt)
    await enter_text(attempt, field, control, word)
    typed = await read_outcome(attempt)
    is_live = typed.url != before.url or len(typed.text) < len(before.text) - len(word)
    if attempt.environment.is_disposable and not is_live:
        await attempt.press("Enter")
    after = await read_outcome(attempt)
    filled = Condition("value", word, field.selector)
    if not attempt.environment.is_disposable and not is_live:
        place = place or " in the search box"
        ending = rng.choice([", without running the search.", ", but don't search yet."])
        return Goal(
            f'{rng.choice(["Type", "Enter"])} "{word}"{place}{ending}', TaskKind.SEARCH, [filled]
        )
    is_in_url = plain(word) in plain(unquote_plus(after.url)) and after.url != before.url
    results = _results_on(attempt.view, word)
    if box.element.tag == "input" and not _is_around(page, box.element):
        results = [text for text in results if text in before.text]  # the list keeps its own row
    is_empty = len(_NOTHING.findall(after.text)) > len(_NOTHING.findall(before.text))
    if is_empty or not results or not (is_in_url or after.text != typed.text or is_live):
        raise DropError(Dropped.NO_EFFECT, f"nothing is found for {word!r}")
    verbs = ['Search for "{}"', 'Search for "{}"', 'Look up "{}"', 'Run a search for "{}"']
    if is_live:
        verbs = ['Search for "{}"', 'Filter the list by "{}"', 'Narrow the list down to "{}"']
    words = rng.choice(verbs).format(word) + place
    if opens_result and (found := await _open_result(attempt, word, rng)):
        label, check = found
        return Goal(
            f'{words}{rng.choice([" and", ", then"])} open "{label}".', TaskKind.SEARCH, check
        )
    check = [Condition("url", after.url) if is_in_url else filled]
    check += [Condition("text", text) for text in results if text in after.text][:1]
    return Goal(f"{words}.", TaskKind.FILTER if is_live else TaskKind.SEARCH, check)


async def _field_for(attempt: Attempt, page: View, box: Control) -> tuple[Field, str]:
    """And the words that tell it from the page's others. `box` may be a button that shows it."""
    if box.element.tag != "input":
        await attempt.click(await attempt.reach(box))
    forms = [
        form for form in await read_forms(attempt) if not any(f.is_secret for f in form.fields)
    ]
    fields = [field for form in forms for field in form.fields if field.is_search]
    given = [box.element.attributes.get(name, "") for name in ("name", "placeholder")]
    if box.element.tag == "input":
        own = [field for field in fields if [field.name, field.placeholder] == given]
    else:
        own = [field for field in fields if field.has_focus] or fields
    if not own:
        raise DropError(Dropped.NO_TARGET, "there is no search box")
    corner = [side / page.scale for side in box.box[:2]]
    field = min(own, key=lambda field: math.dist(field.boxes[0][:2], corner))
    if len(fields) == 1 or not field.words:
        return field, ""
    has_twin = sum(other.words == field.words for other in fields) > 1
    is_lists = has_twin and box.element.tag == "input" and not _is_around(page, box.element)
    return field, f' in the "{field.words}" box' + " above the list" * is_lists


def _results_on(view: View, word: str) -> list[str]:
    """Texts with the word, other than those that only repeat the query."""
    whole = re.compile(rf"(?i)(?<![\w\"“'‘«]){word}\b")
    return [
        element.text
        for element in view.screen.lasting
        if whole.search(element.text)
        and not _is_around(view, element)
        and any(e.tag in _LISTED or e.role for e in (element, *view.ancestors(element)))
    ]


async def _open_result(
    attempt: Attempt, word: str, rng: random.Random
) -> tuple[str, list[Condition]] | None:
    view = attempt.view
    uses = Counter(plain(control.label) for control in view.controls)
    links = [
        control
        for control in view.controls
        if "href" in control.element.attributes
        and control.source == "words"
        and word.lower() in control.label.lower()
        and uses[plain(control.label)] == 1
        and not sending.is_destructive(control.label)
    ]
    if not links:
        return None
    link, start = rng.choice(links), view.record.final_url
    if not await attempt.environment.may_visit(urljoin(start, link.element.attributes["href"])):
        return None
    before = await read_outcome(attempt)
    await attempt.click(link)
    if (url := (await read_outcome(attempt)).url) == before.url:
        raise DropError(Dropped.NO_EFFECT, f"{link.label} leads nowhere")
    return link.label, [Condition("url", url)]
