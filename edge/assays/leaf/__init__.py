"""The leaf assay: a photo, a radiometer reading or both in, a finding out."""
