"""Tracking a site's changes to the cookies and local storage of a saved login."""

from collections.abc import Iterable, Mapping
from typing import Self

import msgspec

from pagetruth.net.credentials import Cookie, Login, Origin, StorageItem
from pagetruth.net.login.tokens import (
    is_preference,
    is_session_cookie,
    may_hold_session,
    tokens_in,
)


class LoginChanges(msgspec.Struct, frozen=True):
    """A diff of a login. It omits preferences, so a language link affects no later page."""

    cookies: dict[str, Cookie | None] = {}
    """By domain, path and name. None for one that was removed."""
    items: dict[str, str] = {}
    """Local storage items, by origin and name."""
    rotates: bool = False
    """A secret was replaced, so its old value may no longer work."""

    @classmethod
    def between(cls, login: Login, cookies: Iterable[Cookie], items: Mapping[str, str]) -> Self:
        """Diff `login` against all the browser's `cookies` and the `items` that a page set."""
        old, new = _by_key(c for c in login.cookies if not c.has_expired), _by_key(cookies)
        changed = {
            key: cookie
            for key, cookie in new.items()
            if not (is_preference(cookie) or (key in old and _is_same(cookie, old[key])))
        }
        removed = [key for key in old if key not in new and may_hold_session(old[key])]
        stored = _items_of(login)
        renewed = {
            key: value
            for key, value in items.items()
            if tokens_in(name := key.partition(" ")[2], value)
            - tokens_in(name, stored.get(key, ""))
        }
        rotates = any(
            may_hold_session(cookie) and cookie.value != old[key].value
            if key in old
            else bool(removed) and is_session_cookie(cookie)
            for key, cookie in changed.items()
        )
        rotates |= not renewed.keys().isdisjoint(stored)
        return cls({**dict.fromkeys(removed), **changed}, renewed, rotates)

    def __bool__(self) -> bool:
        return bool(self.cookies or self.items)

    def __repr__(self) -> str:
        return f"<Changes to {len(self.cookies)} cookies>"

    def __or__(self, later: "LoginChanges") -> "LoginChanges":
        rotates = self.rotates or later.rotates
        return LoginChanges(self.cookies | later.cookies, self.items | later.items, rotates)

    def without_removals(self) -> "LoginChanges":
        return LoginChanges(
            {key: c for key, c in self.cookies.items() if c}, self.items, self.rotates
        )

    def rotations_of(self, login: Login) -> "LoginChanges":
        """Only the secrets that replace those of `login`, and not a flash message or a draft."""
        if not self.rotates:
            return LoginChanges()
        old, stored = _by_key(login.cookies), _items_of(login)
        cookies: dict[str, Cookie | None] = {
            key: cookie
            for key, cookie in self.cookies.items()
            if cookie and (may_hold_session(cookie) if key in old else is_session_cookie(cookie))
        }
        return LoginChanges(cookies, {k: v for k, v in self.items.items() if k in stored}, True)

    def unless_changed(self, start: "LoginChanges", now: "LoginChanges") -> "LoginChanges":
        """These changes, except to keys that another page changed between `start` and `now`."""
        return LoginChanges(
            {k: c for k, c in self.cookies.items() if start.cookies.get(k) == now.cookies.get(k)},
            {k: v for k, v in self.items.items() if start.items.get(k) == now.items.get(k)},
            self.rotates,
        )

    def applied_to(self, login: Login) -> Login:
        cookies = {**_by_key(login.cookies), **self.cookies}
        origins = {origin.origin: origin for origin in login.origins}
        for key, value in self.items.items():
            place, _, name = key.partition(" ")
            origin = origins.get(place, Origin(place, ()))
            items = (*(i for i in origin.local_storage if i.name != name), StorageItem(name, value))
            origins[place] = msgspec.structs.replace(origin, local_storage=items)
        return Login(tuple(filter(None, cookies.values())), tuple(origins.values()))


def _by_key(cookies: Iterable[Cookie]) -> dict[str, Cookie]:
    return {f"{cookie.domain} {cookie.path} {cookie.name}": cookie for cookie in cookies}


def _items_of(login: Login) -> dict[str, str]:
    return {
        f"{o.origin} {item.name}": item.value for o in login.origins for item in o.local_storage
    }


def _is_same(cookie: Cookie, earlier: Cookie) -> bool:
    """Whether the value is unchanged and the expiry has not been extended."""
    return cookie.value == earlier.value and cookie.expires < earlier.expires + 1
