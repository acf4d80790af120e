"""Commands that set up, work and follow a station."""
