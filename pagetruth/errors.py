from pagetruth.records.errors import PagetruthError
from pagetruth.records.outcomes import Reason


class CaptureError(PagetruthError):
    """A page gave no capture, for one of the reasons that a crawl records."""

    def __init__(
        self, url: str, reason: Reason, detail: str = "", status: int | None = None
    ) -> None:
        super().__init__(url, reason, detail, status)
        self.url = url
        self.reason = reason
        self.detail = detail
        self.status = status

    def __str__(self) -> str:
        return f"Cannot capture {self.url}: {self.reason}" + (
            f" ({self.detail})" if self.detail else ""
        )
