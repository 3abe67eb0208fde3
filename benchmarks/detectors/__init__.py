"""The data and the training of the detectors that ship with Pagetruth."""
