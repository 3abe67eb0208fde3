"""Feeds (`-o`, `-O`, FEEDS) that a kill, a resume or a rerun leaves whole."""
