from enum import IntEnum

from pagetruth.records.errors import InputError, PagetruthError


class ExitStatus(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    INTERRUPTED = 130

    @classmethod
    def for_error(cls, error: PagetruthError) -> "ExitStatus":
        return cls.BAD_INPUT if isinstance(error, InputError) else cls.FAILED
