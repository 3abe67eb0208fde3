"""From a loaded page to its screenshot and labels."""
