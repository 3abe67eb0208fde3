"""Driving a page: go to a URL, act, observe, under a network policy."""
