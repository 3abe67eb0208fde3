"""A frontier for one machine, in SQLite."""

from pagetruth.frontier.sqlite.frontier import SqliteFrontier

__all__ = ["SqliteFrontier"]
