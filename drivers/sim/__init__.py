"""The simulated bench: one tray, seen by every simulated instrument."""
