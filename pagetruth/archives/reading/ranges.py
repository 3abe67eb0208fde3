"""Answering HTTP range requests, as for video, from archived responses."""

import re

from pagetruth.net.client import HttpResponse

_RANGE = re.compile(r"bytes (\d{1,18})-\d+/(\d{1,18})")


def from_byte(answer: HttpResponse, first: int | None) -> HttpResponse | None:
    """The body from byte `first` on, or the whole file if None. None if not archived."""
    if answer.status not in {200, 206}:
        return answer
    found = _RANGE.match(dict(answer.headers).get("content-range", ""))
    start, total = (int(found[1]), int(found[2])) if found else (0, len(answer.body))
    end, headers = start + len(answer.body), [p for p in answer.headers if p[0] != "content-range"]
    if first is None:
        return HttpResponse(200, headers, answer.body) if (start, end) == (0, total) else None
    if not start <= first < end:
        return None
    headers.append(("content-range", f"bytes {first}-{end - 1}/{total}"))
    return HttpResponse(206, headers, answer.body[first - start :])
