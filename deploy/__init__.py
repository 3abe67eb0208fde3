"""Running a fleet of scrapyd boxes. docs/fleet.md is the manual."""
