"""What feeds keep between runs, and adding to a feed file without repeating its rows."""
