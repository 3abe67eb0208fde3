"""Trajectories: recording, making and checking them."""
