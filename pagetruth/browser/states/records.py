"""From the screens that were kept to the captures of a page's states."""

import dataclasses

import msgspec

from pagetruth.browser.states.changes import Changes, changes_between
from pagetruth.browser.states.screens import Screen
from pagetruth.records.record import StateRecord
from pagetruth.records.states import ScreenState, StatePlan, state_name
from pagetruth.store.captures import Capture


def with_states(page: Capture, screens: list[Screen], plan: StatePlan) -> Capture:
    page_name, _, ending = page.record.screenshot.file.rpartition(".")
    names = {screen: state_name(page_name, n) for n, screen in enumerate(screens, 1)}
    states = []
    for number, (screen, name) in enumerate(names.items(), 1):
        before, record = screen.before, screen.capture.record
        ids = {node: n for n, node in enumerate(before.nodes)} if before else {}
        state = ScreenState(
            number=number,
            kind=screen.kind,
            widget=screen.widget,
            page=page_name,
            before=names[before] if before else None,
            actions=[
                msgspec.structs.replace(step.action, element=step.node and ids.get(step.node))
                for step in screen.steps or ()
            ],
            scroll=round(screen.scroll * screen.scale + screen.turned),
            refused_requests=screen.refused_requests,
            **(changes_between(before, screen) if before else Changes([], [], []))._asdict(),
        )
        record.screenshot.file, record.html = f"{name}.{ending}", f"{name}.html.gz"
        whole = StateRecord(**msgspec.structs.asdict(record), state=state)
        states.append(dataclasses.replace(screen.capture, record=whole))
    page.record.states, page.record.state_plan = list(names.values()), plan
    return dataclasses.replace(page, states=tuple(states))
