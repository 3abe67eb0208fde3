"""The recipes for fields: filling in forms, choosing, and searching."""
