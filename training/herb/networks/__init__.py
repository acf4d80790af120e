"""The networks that turn a photo into a feature vector."""
