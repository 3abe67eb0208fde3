from pagetruth.records.geometry import centre, holds, share_within
from pagetruth.screens.visual.controls import controls_in
from pagetruth.screens.visual.dialogs import is_behind
from pagetruth.screens.visual.groups import groups_in
from pagetruth.screens.visual.page import Component, Look, RenderedPage, box_of
from pagetruth.screens.visual.pictures import pictures_in
from pagetruth.screens.visual.tabs import with_tabs
from pagetruth.screens.visual.words import words_in

_SAME = 0.85


def components_of(rendered: RenderedPage) -> list[Component]:
    """The words and icons in a button or a field are part of it, and get no box of their own."""
    controls = with_tabs(rendered, list(controls_in(rendered)))
    links = [component for component in controls if component.look is Look.LINK]
    components: list[Component] = []
    for component in controls:
        is_repeat = any(
            min(share_within(component.box, other.box), share_within(other.box, component.box))
            > _SAME
            for other in components[-3:]
        )
        if component.look is not Look.LINK and not is_repeat:
            components.append(component)

    taken = set()
    for component in components:
        # A field's frame, and the placeholder drawn in it, may belong to an element around it.
        around = component.element
        for above in rendered.ancestors(component.element):
            if not above.visible_box or share_within(above.visible_box, component.box) < _SAME:
                break
            around = above
        for part in rendered.parts(around):
            if all(holds(component.box, centre(box)) for box in part.lines or [box_of(part)]):
                taken.add(part.id)
    components += [*words_in(rendered, links, taken), *pictures_in(rendered, taken)]
    components += list(groups_in(rendered, components))
    dialogs = [component for component in components if component.look is Look.DIALOG]
    return [
        c._replace(is_doubtful=True) if any(is_behind(rendered, c, d) for d in dialogs) else c
        for c in components
    ]
