lease_ended = object()
"""The frontier has been told how a lease ended. Argument: `lease`."""
