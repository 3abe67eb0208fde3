"""The recipe for tasks without typing: through links, menus, tabs and dialogs to an end."""
