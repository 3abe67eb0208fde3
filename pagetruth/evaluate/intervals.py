"""95% intervals, resampled by page, because the rows of one page are right or wrong together."""

from collections.abc import Sequence

import numpy as np

Interval = tuple[float, float]
FEWEST_PAGES = 5
_BATCHES, _DRAWS = 20, 100
_Z = 1.96


def interval(pages: Sequence[str], values: Sequence[float], least: float = 0) -> Interval | None:
    """Of the mean of values from `least` to 1. None if there are too few pages to tell."""
    names, numbers = np.unique(pages, return_inverse=True)
    if len(names) < FEWEST_PAGES:
        return None
    by_page = _resampled(np.bincount(numbers, values), np.bincount(numbers))
    # Pages that happen to agree show too little doubt. That of independent rows is the least:
    # Agresti and Coull's interval, with two made-up values at each end.
    padded = np.append(values, [least, least, 1, 1])
    by_row = padded.mean() + np.array([-_Z, _Z]) * padded.std() / np.sqrt(len(padded))
    ends = np.clip([*by_page, *by_row], least, 1)
    return round(float(ends.min()), 4), round(float(ends.max()), 4)


def _resampled(sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The percentile interval, widened as Student's t is, since it is too narrow for few pages."""
    count, mean, rng = len(sums), sums.sum() / sizes.sum(), np.random.default_rng(0)
    draws = (rng.integers(count, size=(_DRAWS, count)) for _ in range(_BATCHES))
    means = [sums[drawn].sum(1) / sizes[drawn].sum(1) for drawn in draws]
    t = _Z + 2.4 / (count - 1) + 3 / (count - 1) ** 2  # within 1% of the quantile
    widening = t / _Z * np.sqrt(count / (count - 1))
    return np.asarray(mean + (np.quantile(means, [0.025, 0.975]) - mean) * widening)
