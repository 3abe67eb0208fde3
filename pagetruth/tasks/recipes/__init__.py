"""The kinds of task, each of which finds its chances on a page and carries them out."""
