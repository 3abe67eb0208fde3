"""Running a fleet of scrapyd boxes. docs/deployment.md is the manual."""
