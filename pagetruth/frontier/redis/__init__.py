"""A frontier shared by many machines, in Redis or Valkey."""

from pagetruth.frontier.redis.frontier import RedisFrontier

__all__ = ["RedisFrontier"]
