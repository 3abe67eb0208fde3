"""Captures drawn again from their records, as wireframes or as pen sketches."""
