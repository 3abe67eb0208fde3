from pagetruth.export.visual.controls import controls_in
from pagetruth.export.visual.groups import groups_in
from pagetruth.export.visual.pictures import pictures_in
from pagetruth.export.visual.scene import Look, Scene, Thing, box_of
from pagetruth.export.visual.words import words_in
from pagetruth.records.geometry import centre, holds, share_within

_SAME = 0.85


def things_of(scene: Scene) -> list[Thing]:
    """The words and icons in a button or a field are part of it, and get no box of their own."""
    controls = list(controls_in(scene))
    links = [thing for thing in controls if thing.look is Look.LINK]
    things: list[Thing] = []
    for thing in controls:
        is_repeat = any(
            min(share_within(thing.box, other.box), share_within(other.box, thing.box)) > _SAME
            for other in things[-3:]
        )
        if thing.look is not Look.LINK and not is_repeat:
            things.append(thing)

    taken = set()
    for thing in things:
        # A field's frame, and the placeholder drawn in it, may belong to an element around it.
        around = thing.element
        for above in scene.ancestors(thing.element):
            if not above.visible_box or share_within(above.visible_box, thing.box) < _SAME:
                break
            around = above
        for part in scene.parts(around):
            if all(holds(thing.box, centre(box)) for box in part.lines or [box_of(part)]):
                taken.add(part.id)
    things += [*words_in(scene, links, taken), *pictures_in(scene, taken)]
    return things + list(groups_in(scene, things))
