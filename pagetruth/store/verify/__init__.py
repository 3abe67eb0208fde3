"""Checking a store's files, index and frontier against each other, and repairing them."""
