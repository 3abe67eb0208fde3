"""Scoring a served model on a `chat` or `tasks` export."""
