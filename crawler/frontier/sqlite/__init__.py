"""The frontier of one machine."""

from crawler.frontier.sqlite.frontier import SqliteFrontier

__all__ = ["SqliteFrontier"]
