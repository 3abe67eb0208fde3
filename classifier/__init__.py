"""Deciding whether a capture is fit for a training set."""
