"""The frontier of many machines, in Redis or Valkey."""

from crawler.frontier.redis.frontier import RedisFrontier

__all__ = ["RedisFrontier"]
