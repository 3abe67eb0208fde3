"""A tab, from its opening to its reuse."""
