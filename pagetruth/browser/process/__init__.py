"""Finding, starting and watching Chromium."""
