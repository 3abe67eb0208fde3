"""Conversations about screens, for vision-language models. docs/export.md is the manual."""
