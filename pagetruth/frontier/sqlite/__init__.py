"""The frontier of one machine."""

from pagetruth.frontier.sqlite.frontier import SqliteFrontier

__all__ = ["SqliteFrontier"]
