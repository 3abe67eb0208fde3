"""Finds the profile that a store already has for an account, so that its crawl resumes."""

import dataclasses
import functools

import msgspec

from pagetruth.net.visitor import Visitor
from pagetruth.records.record import Profile
from pagetruth.store.files import FileStore, MissingFileError

_FOLDER = "profiles/"


class _Arguments(msgspec.Struct):
    profile: Profile | None = None


class _Manifest(msgspec.Struct):
    arguments: _Arguments


def with_stored_profile(store: FileStore, visitor: Visitor) -> Visitor:
    """Reuse the profile id of an earlier run that knew the account by its token, or unnamed.

    The match is saved in the store, since it could not be made with a renewed token.
    """
    earlier = [dataclasses.replace(visitor, account=""), visitor.known_by_value()]
    own = visitor.profiles[-1]
    if not own or all(other.profiles == visitor.profiles for other in earlier):
        return visitor
    key = f"{_FOLDER}{own.id}"
    try:
        ids = msgspec.json.decode(store.get(key), type=dict[str, str])
    except (MissingFileError, msgspec.DecodeError):
        ids = _earlier_ids(store, visitor, own, earlier)
        store.put(key, msgspec.json.encode(ids))
    return dataclasses.replace(visitor, earlier_ids=ids)


def _earlier_ids(
    store: FileStore, visitor: Visitor, own: Profile, earlier: list[Visitor]
) -> dict[str, str]:
    used = set(map(functools.partial(_profile_in, store), store.keys("meta/")))
    if msgspec.structs.replace(own, id=visitor.account) in used:
        return {own.id: visitor.account}
    if visitor.account:
        earlier = [with_stored_profile(store, earlier[0]), *earlier[1:]]
    for other in earlier:
        if other.profiles[-1] in used:
            pairs = zip(visitor.profiles, other.profiles, strict=True)
            return {new.id: old.id for new, old in pairs if new and old}
    return {}


def _profile_in(store: FileStore, manifest_key: str) -> Profile | None:
    try:
        return msgspec.json.decode(store.get(manifest_key), type=_Manifest).arguments.profile
    except (MissingFileError, msgspec.DecodeError):
        return None
