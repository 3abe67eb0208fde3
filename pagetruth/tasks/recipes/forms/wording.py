"""A form's goal, in the words that its screens show."""

import random
import re
from typing import Literal, NamedTuple

from pagetruth.records.trajectories import Condition

_CREATES = re.compile(r"(?i)(?:create|add|new):?(?: an?)?(?: new)? ([a-z]+(?: [a-z]+){0,2})")
_NO_THING = re.compile(r"(?i)\b(to|and|now|more|another|new|one|from|as|all|changes)\b|[^su]s$")
_NOUN = re.compile(r"[A-Z][a-z]+(?: [A-Za-z][a-z]+)?")
_NO_NOUN = re.compile(
    r"(?i)(add|choose|enter|has|is|leave|search|select|show|type|write|your|from|to)\b"
    r"|.*\b(as|at|by|for|from|in|of|on|to|with|\w+ed|seen|spent)$"
)


class Entry(NamedTuple):
    """What was put into one field."""

    how: Literal["typed", "chosen", "dated", "set", "on", "off", "picked"]
    """`on` and `off` are for checkboxes and switches, and `picked` is for radio buttons."""
    name: str
    """The field's words. For a radio button, those of its group, if they show.
    An editor may have none."""
    value: str
    check: list[Condition]
    has_caption: bool = True
    """Otherwise its words are inside it, as a placeholder is."""
    replaces: bool = False
    is_switch: bool = False


def unsent_goal(entries: list[Entry], opener: str, has_button: bool, rng: random.Random) -> str:
    words = _sentence([*_opening(opener, rng), *_commands(entries, rng)])
    endings = [" Don't submit the form.", " Leave the form unsent.", " Do not submit anything yet."]
    return words + (rng.choice(endings) if has_button else "")


def sent_goal(
    entries: list[Entry], opener: str, buttons: list[str], thing: str, rng: random.Random
) -> str:
    """The first of `buttons` sends it. `thing` is what it creates, if that is beyond doubt."""
    button, *others = buttons
    if thing:
        article = "an" if re.match("[aeio]|un", thing) else "a"
        start = rng.choice([f"Create {article}", "Create a new", "Add a new", f"Add {article}"])
        start = rng.choice([start] * 4 + [f"Please {start.lower()}", "I need a new"])
        rest = entries
        for entry in entries:
            name = entry.name.lower().removeprefix(f"{thing} ")
            if entry.how == "typed" and name in {"title", "name"}:
                called = "titled" if name == "title" else rng.choice(["named", "called"])
                thing = f'{thing} {called} "{entry.value}"'
                rest = [other for other in entries if other is not entry]
                break
        details = f" with {_listed([_detail(entry, rng) for entry in rest])}" if rest else ""
        return _ended(f"{start} {thing}{details}")
    posted = re.fullmatch(r"(?i)(?:(?:add|post|send) )?(comment|reply|message)", button)
    is_plain = not any(button.lower() in other.lower() for other in others)
    if posted and is_plain and not opener and [entry.how for entry in entries] == ["typed"]:
        forms = ['Post the {} "{}"', 'Leave a {} that says "{}"', 'Write the {} "{}" and send it.']
        return rng.choice(forms).format(posted[1].lower(), entries[0].value)
    endings = [f'submit it with "{button}"', f'finish with "{button}"']
    if not others and re.fullmatch(r"(?i)(save|submit|send|apply)( changes)?", button):
        verb = button.split()[0].lower()
        is_edit = verb in {"save", "apply"} and any(entry.replaces for entry in entries)
        endings = [f"{verb} the {'changes' if is_edit else 'form'}", f"{verb} it"]
    start = _sentence([*_opening(opener, rng), *_commands(entries, rng)]).removesuffix(".")
    return f"{rng.choice([f'{start}, then', f'{_ended(start)} Then'])} {rng.choice(endings)}."


def thing_created(*labels: str) -> str:
    """`issue`, from words such as "New Issue"."""
    for label in labels:
        found = _CREATES.fullmatch(label.strip(" +.…"))
        if found and not _NO_THING.search(found[1]):
            is_shouted = found[1].isupper()
            return " ".join(
                w if w.isupper() and not is_shouted else w.lower() for w in found[1].split()
            )
    return ""


def _opening(opener: str, rng: random.Random) -> list[str]:
    return [rng.choice([f'open "{opener}"', f'go to "{opener}"'])] if opener else []


def _commands(entries: list[Entry], rng: random.Random) -> list[str]:
    """One way of speaking for the whole goal. A verb is not repeated for the next field."""
    style, last = rng.randrange(3), ""
    commands: list[list[str]] = []
    for entry in entries:
        command = _command(entry, style)
        verb, rest = command.split(" ", 1)
        if verb == last and verb != "turn":
            commands[-1].append(rest)
        else:
            commands.append([command])
        last = verb
    return [_listed(parts) for parts in commands]


def _command(entry: Entry, style: int) -> str:
    name, value, noun = f'"{entry.name}"', f'"{entry.value}"', _noun(entry)
    subject = f"the {noun}" if noun else name
    match entry.how:
        case "on" | "off" if entry.is_switch:
            return f"turn {entry.how} {name}"
        case "on":
            return f"{['check', 'tick', 'select'][style]} {name}"
        case "off":
            return f"{['uncheck', 'untick', 'deselect'][style]} {name}"
        case "picked":
            return f"{['choose', 'select', 'pick'][style]} {value}" + f" for {name}" * bool(
                entry.name
            )
        case "chosen" if not entry.has_caption:
            return f"{['choose', 'select', 'pick'][style]} {value} in the {name} dropdown"
        case "chosen":
            as_what = f"as the {noun}" if noun else f"for {name}"
            return (
                [f"choose {value} {as_what}", f"select {value} for {name}"][style]
                if style < 2
                else f"set {subject} to {value}"
            )
        case "set":
            return f"{['set', 'move', 'set'][style]} the {name} slider to {entry.value}"
        case "dated":
            return f"set {subject} to {value}" if style else f"pick {value} for {name}"
    if not entry.name:
        verb = "replace the editor's text with" if entry.replaces else "write"
        return f"{verb} {value}{' in the editor' * (not entry.replaces)}"
    if entry.replaces:
        return f"{['change', 'update', 'set'][style]} {subject} to {value}"
    if not entry.has_caption:
        return f"{['enter', 'type', 'write'][style]} {value} in the {name} field"
    as_what = f"as the {noun}" if noun else f"for {name}"
    return [
        f"enter {value} {as_what}",
        f"put {value} in the {name} field",
        f"set {subject} to {value}",
    ][style]


def _detail(entry: Entry, rng: random.Random) -> str:
    name, value = f'"{entry.name}"', f'"{entry.value}"'
    match entry.how:
        case "on" | "off" if entry.is_switch:
            return f"{name} turned {entry.how}"
        case "on" | "off":
            return f"{name} {'checked' if entry.how == 'on' else 'unchecked'}"
        case "picked":
            return f"{value} selected" + f" for {name}" * bool(entry.name)
        case "set":
            return f"{name} at {entry.value}"
    if not entry.name:
        return f"{value} in the editor"
    if noun := _noun(entry):
        return rng.choice([f"the {noun} {value}"] * 3 + [f"{value} as its {noun}"])
    if entry.has_caption:
        return f"{name} set to {value}"
    return f"{value} {'chosen under' if entry.how == 'chosen' else 'in the field'} {name}"


def _noun(entry: Entry) -> str:
    """A field's words, if they can stand in a sentence without quotes."""
    is_label = entry.has_caption or entry.how == "typed"
    is_noun = is_label and _NOUN.fullmatch(entry.name) and not _NO_NOUN.match(entry.name)
    return entry.name.lower() if is_noun else ""


def _listed(parts: list[str]) -> str:
    if len(parts) < 3:
        is_nested = any(re.search(r'" and |, ', part) for part in parts[:-1])
        return (", and " if is_nested else " and ").join(parts)
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def _sentence(commands: list[str]) -> str:
    words = _listed(commands)
    return _ended(f"{words[0].upper()}{words[1:]}")


def _ended(words: str) -> str:
    return words if words.endswith('."') else f"{words}."
