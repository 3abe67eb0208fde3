"""What a screenshot shows: its controls, their visible words, and phrases that single them out."""
