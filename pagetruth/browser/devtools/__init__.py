"""The DevTools protocol."""
