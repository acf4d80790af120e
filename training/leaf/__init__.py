"""Leaf identity: data, the texture method, and evaluation."""
