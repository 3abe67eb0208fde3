"""Checks against the screenshot, for what geometry cannot decide."""
