"""Maintaining a login: identifying its account, tracking renewals, detecting sign-outs."""
