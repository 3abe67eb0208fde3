"""One run: its scheduler, leases, retries, outages, capacity and workers."""
