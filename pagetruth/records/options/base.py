"""The `Option` annotation, and reading a user's values by it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from pagetruth.records.values import choice, flag, number

Group = TypeVar("Group")


@dataclass(frozen=True)
class Option:
    """Without a `parser`, a bool, a Literal or a number with `bounds` is checked by its type."""

    help: str
    default: object = None
    bounds: tuple[float, float] | None = None
    parser: Callable[[str, Any], object] | None = None
    """Takes the name as the user typed it, and the value."""
    name: str = ""
    type: Any = None
    """`declared` takes these two from the TypedDict."""

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.type) if get_origin(self.type) is Literal else ()

    @property
    def summary(self) -> str:
        words = [f"`{word}`" for word in self.choices]
        return f"{self.help}: {', '.join(words[:-1])} or {words[-1]}" if words else self.help

    def read(self, given: Mapping[str, object], prefix: str = "") -> Any:
        """Its checked value or its default. `prefix` goes before its name in errors."""
        key = key_in(given, self.name)
        name, value = prefix + key, self.default if given.get(key) is None else given[key]
        if value is None:
            return None
        if self.parser:
            return self.parser(name, value)
        if self.bounds:
            return number(name, value, self.type, *self.bounds)
        if self.choices:
            return choice(name, value, self.choices)
        return flag(name, value) if self.type is bool else value


def key_in(given: Mapping[str, object], name: str) -> str:
    """A setting has the option's name in upper case."""
    return name.upper() if name.upper() in given else name


def declared(group: type) -> dict[str, Option]:
    return {
        name: replace(hint.__metadata__[0], name=name, type=hint.__origin__)
        for name, hint in group.__annotations__.items()
    }


def parse(group: type[Group], given: Mapping[str, object], prefix: str = "") -> Group:
    """The group's checked values and defaults. An option that has neither is left out."""
    values = {name: option.read(given, prefix) for name, option in declared(group).items()}
    return cast(Group, {name: value for name, value in values.items() if value is not None})
