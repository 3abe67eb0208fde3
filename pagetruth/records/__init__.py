"""Plain data: ids, records, states, index rows, options and errors."""
