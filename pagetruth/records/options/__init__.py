"""Every argument, setting and keyword option, declared once as a key of a TypedDict.

Defaults, checks, `--help` and the tables of docs/settings.md are derived from the declarations.
"""
