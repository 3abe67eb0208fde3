"""How many pages this machine can carry at once."""

from pagetruth.browser.machine import MachineLoad, free_bytes, own_cores

_FEWEST_PAGES_A_CORE, _MOST_PAGES_A_CORE = 2, 8
_PAGE_BYTES, _RESERVE_BYTES = 200 << 20, 400 << 20
_ROOMY, _FULL = 0.06, 0.02
_STEP_SECONDS = 1.5


class Throttle:
    """How many pages to keep open: more while the cores wait for the network, and memory lasts."""

    def __init__(self) -> None:
        self._fewest = own_cores() * _FEWEST_PAGES_A_CORE
        self._most = own_cores() * _MOST_PAGES_A_CORE
        self.limit = max(1, min(self._fewest + 1, _pages_that_fit()))
        self._load = MachineLoad()

    def update(self, open_pages: int) -> int:
        if self._load.seconds >= _STEP_SECONDS:
            idle, self._load = self._load.idle_share(), MachineLoad()
            self.adjust(open_pages, idle, _pages_that_fit())
        return self.limit

    def back_off(self) -> None:
        """A page was short of CPU. Only idle cores raise the limit again."""
        self.limit = max(1, self.limit // 2)

    def adjust(self, open_pages: int, idle_share: float, pages_that_fit: int) -> None:
        if pages_that_fit < 0:
            self.limit = max(1, self.limit - 1)
        elif idle_share < _FULL and self.limit > self._fewest:
            self.limit -= 1
        elif pages_that_fit and open_pages >= self.limit - 1 and idle_share > _ROOMY:
            self.limit = min(self._most, self.limit + 1)


def _pages_that_fit() -> int:
    return (free_bytes() - _RESERVE_BYTES) // _PAGE_BYTES
