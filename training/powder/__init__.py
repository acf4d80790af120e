"""Training and evaluation of powder models."""
