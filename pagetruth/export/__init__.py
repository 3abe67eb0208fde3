"""Turning a store's captures into a training set. docs/export.md is the manual."""
