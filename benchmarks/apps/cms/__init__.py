"""A small museum's Wagtail project. It runs in Wagtail's own environment, where mypy cannot see."""
