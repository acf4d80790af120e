"""Herb, powder and leaf: a capture in, a finding out."""
