"""Conversations about screens, for vision-language models. docs/chat.md is the manual."""
