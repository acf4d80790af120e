"""References, black/white correction, quality gates and features: arrays in, arrays out."""
