"""Herb identity: networks, their training, and evaluation."""
