"""What sites ask of a crawler: robots.txt, opt-outs, delays, and being forgotten."""
