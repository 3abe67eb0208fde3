"""Telling an expired login from a page that merely asks for a sign-in."""
