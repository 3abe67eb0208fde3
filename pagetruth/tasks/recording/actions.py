"""Playwright's calls as steps. Each function runs just before the call that it is named after."""

import re
from collections.abc import Awaitable, Callable
from datetime import date, time

from pagetruth.browser.capture.redaction import MARK
from pagetruth.records.trajectories import StepAction
from pagetruth.tasks.recording.camera import Camera
from pagetruth.tasks.recording.driver import Field
from pagetruth.tasks.recording.hooks import Invocation
from pagetruth.tasks.recording.take import UnrecordableError
from pagetruth.tasks.recording.targets import Target

Afterwards = Callable[[Camera], Awaitable[None]]
Translation = Callable[[Camera, Invocation], Awaitable[Afterwards | None]]

_MODIFIER = re.compile(r"(Shift|Control|Alt|Meta|ControlOrMeta)(Left|Right)?")
_CHARACTER = re.compile(r"(Shift\+)?(.|Key.|Digit.|Numpad\d|Space)")
_NOT_TYPED = {"color", "datetime-local", "month", "range", "week"}
_FIRST_PART = {"x": 8, "y": 8}
"""Where a date or time field has its month or hour."""
_DOUBLE_CLICK = "is a double click, which two click steps do not make"


def translation_of(invocation: Invocation) -> Translation | None:
    own = {"Mouse": _OF_MOUSE, "Keyboard": _OF_KEYBOARD, "Touchscreen": _each("tap", _click_at)}
    return own.get(invocation.kind, _OF_ELEMENTS).get(invocation.method)


async def _click(camera: Camera, invocation: Invocation) -> None:
    _require_plain_click(camera, invocation)
    target, given = Target(camera, invocation), invocation.arguments
    is_hover = invocation.method == "hover"
    wanted = {"check": True, "uncheck": False}.get(invocation.method, given.get("checked"))
    if wanted is not None:
        await target.find()
        if await camera.driver.do(target.element, "is_checked") == wanted:
            return
    await target.find("visible", *(() if is_hover else ("enabled",)), "stable")
    sighting = await target.sight(is_pointed_at=True)
    camera.take.steps.append(sighting.step("hover" if is_hover or given.get("trial") else "click"))
    camera.take.pointer = sighting.point


async def _fill(camera: Camera, invocation: Invocation) -> None:
    target, text = Target(camera, invocation), invocation.arguments.get("value", "")
    await target.find("visible", "editable", is_control=True)
    field = await camera.driver.field(target.frame, target.element, text)
    if field.type in _NOT_TYPED or not field.takes_text:
        raise UnrecordableError(f"sets a {field.type or field.tag} field, which is not typed into")
    if field.type in {"date", "time"}:
        text = await _keys_for_date(camera, field, text)
        invocation.arguments["position"] = _FIRST_PART
        field.is_focused, field.value = False, ""
    if field.value == text == "":
        return
    await _focus_field(camera, target, field)
    if field.value:
        await _select_all(camera, target, field)
    if text:
        await _type(camera, field, text if not field.type else re.sub(r"\r?\n", " ", text))
    else:
        await camera.step(StepAction("press", key="Delete"), field.aim, field.tag)


async def _keys_for_date(camera: Camera, field: Field, text: str) -> str:
    language = await camera.driver.ask(camera.driver.page.main_frame, "language")
    if not language.startswith("en-US") or not re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d:\d\d", text):
        raise UnrecordableError(f"sets a {field.type} field whose keys are not known")
    if field.type == "date":
        return date.fromisoformat(text).strftime("%m%d%Y")
    clock = time.fromisoformat(text)
    return f"{clock:%I%M}{'AP'[clock.hour >= 12]}"


async def _focus_field(camera: Camera, target: Target, field: Field) -> None:
    """Playwright focuses a field without the mouse, where a person clicks it."""
    if field.is_focused and camera.take.steps:
        return
    sighting = await target.sight(is_pointed_at=False)
    camera.take.steps.append(sighting.step("click"))
    field.aim = sighting.point
    if target.invocation.method in {"press", "press_sequentially", "type"}:
        await camera.driver.do(target.element, "type", "")  # these also move the caret
    else:
        await camera.driver.do(target.element, "focus")


async def _place_caret(camera: Camera, target: Target, field: Field) -> None:
    """A click would leave it anywhere in the text."""
    if not (key := await camera.driver.ask(target.frame, "keyToCaret", target.element)):
        raise UnrecordableError("types in the middle of a field's text")
    await camera.step(StepAction("press", key=key), field.aim, field.tag)


async def _select_all(camera: Camera, target: Target, field: Field) -> None:
    await camera.step(StepAction("press", key="Control+a"), field.aim, field.tag)
    await camera.driver.do(target.element, "select_text", force=True)


async def _type(camera: Camera, field: Field, text: str) -> None:
    if field.is_secret:
        line = text.rstrip("\r\n")
        _note_secret(camera, field, line, field.value + line)
        text = MARK + text.removeprefix(line) if line else text
    if text:
        await camera.step(StepAction("type", text=text), field.aim, field.tag)


async def _press(camera: Camera, field: Field, key: str) -> None:
    key = "+".join([*camera.take.held_keys, key]).replace("ControlOrMeta", "Control")
    if field.is_secret and _CHARACTER.fullmatch(key):
        _note_secret(camera, field, field.value + key[-1])
        await camera.step(StepAction("type", text=MARK), field.aim, field.tag)
    else:
        await camera.step(StepAction("press", key=key), field.aim, field.tag)


async def _use_keys(camera: Camera, invocation: Invocation) -> None:
    """For the calls that focus an element, and then may press, type or select its text."""
    target, given = Target(camera, invocation), invocation.arguments
    key, text = given.get("key"), given.get("text", "")
    await target.find(is_control=invocation.method == "select_text")
    field = await camera.driver.field(target.frame, target.element, text or key or "")
    if field.takes_text:
        had_steps = bool(camera.take.steps)
        await _focus_field(camera, target, field)
        is_caret_used = key not in {"Enter", "Escape", "Tab"} and invocation.method != "select_text"
        if field.value and is_caret_used and not (field.is_focused and had_steps):
            await _place_caret(camera, target, field)
    elif invocation.method == "select_text":
        raise UnrecordableError("selects text that is not in a field")
    elif field.takes_focus and not field.is_focused:
        if key not in field.clicking_keys:
            raise UnrecordableError(f"moves the focus to a <{field.tag}> without a click or a key")
        camera.take.steps.append((await target.sight(is_pointed_at=False)).step("click"))
        return
    elif not field.is_focused:  # the keys go where the focus stays
        field = await _focused_field(camera, text or key or "")
    if invocation.method == "select_text":
        await _select_all(camera, target, field)
    await (_press(camera, field, key) if key else _type(camera, field, text))


async def _select(camera: Camera, invocation: Invocation) -> Afterwards:
    target = Target(camera, invocation)
    await target.find("visible", "enabled", is_control=True)
    sighting = await target.sight(is_pointed_at=False)
    before = await camera.driver.ask(target.frame, "optionsOf", target.element)

    async def note_choice(camera: Camera) -> None:
        if len(invocation.result) != 1:
            raise UnrecordableError("chooses several options or none")
        labels = {label for value, label, _ in before if value == invocation.result[0]}
        if len(labels) != 1:  # the option came late, or shares its value
            now = await camera.driver.ask(target.frame, "optionsOf", target.element)
            labels = {label for _, label, is_selected in now if is_selected}
        camera.take.steps.append(sighting.step("select", labels.pop()))

    return note_choice


async def _scroll_to(camera: Camera, invocation: Invocation) -> None:
    target = Target(camera, invocation)
    await target.find()
    async with camera.scrolling(target.frame):
        await target.scroll_into_view()


async def _use_mouse(camera: Camera, invocation: Invocation) -> None:
    take, method, given = camera.take, invocation.method, invocation.arguments
    if method == "up":
        take.is_button_down = False
    elif take.is_button_down:
        raise UnrecordableError("is a drag")
    elif method == "move":
        take.pointer = given["x"], given["y"]
        await camera.step(StepAction("hover", take.pointer), take.pointer)
    else:
        await _click_at(camera, invocation)
        take.is_button_down = method == "down"


async def _click_at(camera: Camera, invocation: Invocation) -> None:
    _require_plain_click(camera, invocation)
    take, given = camera.take, invocation.arguments
    take.pointer = (given["x"], given["y"]) if "x" in given else take.pointer
    await camera.step(StepAction("click", take.pointer), take.pointer)


async def _wheel(camera: Camera, invocation: Invocation) -> Afterwards:
    _require_plain_click(camera, invocation)
    delta = invocation.arguments["delta_x"], invocation.arguments["delta_y"]
    await camera.step(StepAction("scroll", camera.take.pointer, delta=delta))

    async def let_it_land(camera: Camera) -> None:
        """Or the next action would take this scrolling for its own."""
        await camera.driver.pause()
        await camera.driver.come_to_rest()

    return let_it_land


def _require_plain_click(camera: Camera, invocation: Invocation) -> None:
    given = invocation.arguments
    if invocation.method == "dblclick" or given.get("click_count", 1) > 1:
        raise UnrecordableError(_DOUBLE_CLICK)
    if given.get("button", "left") != "left":
        raise UnrecordableError(f"uses the {given['button']} button")
    if given.get("modifiers") or camera.take.held_keys:
        raise UnrecordableError("uses the mouse while a key is held")


async def _use_keyboard(camera: Camera, invocation: Invocation) -> None:
    method, given, held = invocation.method, invocation.arguments, camera.take.held_keys
    if method in {"down", "up"} and (modifier := _MODIFIER.fullmatch(given["key"])):
        held[:] = [key for key in held if key != modifier[1]] + [modifier[1]] * (method == "down")
    elif "text" in given:
        await _type(camera, await _focused_field(camera, given["text"]), given["text"])
    elif method != "up":
        await _press(camera, await _focused_field(camera, given["key"]), given["key"])


async def _focused_field(camera: Camera, typed: str) -> Field:
    frame, element = await camera.driver.focused()
    field = await camera.driver.field(frame, element, typed)
    if field.is_secret:
        _note_secret(camera, field, field.value)
    return field


def _note_secret(camera: Camera, field: Field, *values: str) -> None:
    camera.take.secrets.update(values)
    camera.take.has_framed_secret |= field.is_framed


def _each(methods: str, translation: Translation) -> dict[str, Translation]:
    return dict.fromkeys(methods.split(), translation)


_OF_ELEMENTS = {
    **_each("click dblclick tap hover check uncheck set_checked", _click),
    **_each("fill clear", _fill),
    **_each("focus press press_sequentially type select_text", _use_keys),
    **_each("scroll_into_view_if_needed screenshot", _scroll_to),
    "select_option": _select,
}
_OF_MOUSE = {**_each("click dblclick down up move", _use_mouse), "wheel": _wheel}
_OF_KEYBOARD = _each("down up press type insert_text", _use_keyboard)
TRANSLATED = {*_OF_ELEMENTS, *_OF_MOUSE, *_OF_KEYBOARD}
