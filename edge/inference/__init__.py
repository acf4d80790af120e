"""The model bundle and its back ends."""
