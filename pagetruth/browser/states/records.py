"""From the screens that were kept to the captures of a page's states."""

import dataclasses

import msgspec

from pagetruth.browser.states.changes import Changes, changes_between
from pagetruth.browser.states.screens import Screen
from pagetruth.records.states import ScreenState, StatePlan, state_name
from pagetruth.store.captures import Capture
from pagetruth.store.naming import as_state, name_of


def with_states(page: Capture, screens: list[Screen], plan: StatePlan) -> Capture:
    page_name = name_of(page.record)
    names = {screen: state_name(page_name, n) for n, screen in enumerate(screens, 1)}
    states = []
    for number, (screen, name) in enumerate(names.items(), 1):
        before = screen.before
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
        states.append(as_state(screen.capture, name, state))
    page.record.states, page.record.state_plan = list(names.values()), plan
    return dataclasses.replace(page, states=tuple(states))
