"""Settings and arguments, checked."""
