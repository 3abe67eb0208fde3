"""Errors whose message is written for the user: the cause, then what to do about it."""


class PagetruthError(Exception):
    """Shown as one line, without a traceback."""


class InputError(PagetruthError):
    """An argument, a setting or a file of the user's cannot be used."""


class StorageError(PagetruthError):
    """The store, the index or the frontier cannot be reached, read or written."""


class DamagedCaptureError(StorageError):
    """One capture's files cannot be read. Other captures are unaffected."""


class ScorerDownError(PagetruthError):
    """The scoring endpoint is unavailable. It may recover."""
