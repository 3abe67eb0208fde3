"""Capturing pages in Chromium."""
