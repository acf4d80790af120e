"""The herb assay: a photo in, a finding out."""
