"""Recording a user's Playwright script as a trajectory."""
