class DetectorError(Exception):
    """Shown as one line, without a traceback."""
