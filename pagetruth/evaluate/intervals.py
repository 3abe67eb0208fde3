"""95% intervals, resampled by page, because the rows of one page are right or wrong together."""

from collections.abc import Sequence

import numpy as np

Interval = tuple[float, float]
FEWEST_PAGES = 5
_BATCHES, _DRAWS = 20, 100
_TAIL = 0.025


def interval(pages: Sequence[str], values: Sequence[float], least: float = 0) -> Interval | None:
    """Of the mean of values from `least` to 1. None if there are too few pages to tell."""
    names, numbers = np.unique(pages, return_inverse=True)
    if (count := len(names)) < FEWEST_PAGES:
        return None
    sums, sizes = np.bincount(numbers, values), np.bincount(numbers)
    rng = np.random.default_rng(0)
    draws = (rng.integers(count, size=(_DRAWS, count)) for _ in range(_BATCHES))
    means = [sums[drawn].sum(1) / sizes[drawn].sum(1) for drawn in draws]
    low, high = map(float, np.quantile(means, [_TAIL, 1 - _TAIL]))
    if low == high:
        # Resampling equal pages shows no doubt. Yet this share of all pages could differ unseen.
        unseen = 1 - _TAIL ** (1 / count)
        low, high = low - unseen * (low - least), high + unseen * (1 - high)
    return round(low, 4), round(high, 4)
