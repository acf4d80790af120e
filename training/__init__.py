"""Data sets, networks, fitting and evaluation."""
