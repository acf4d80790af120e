"""The commented station files that `edge-cli init` writes."""
