"""Declining consent notices."""
