"""Commands that judge files and change models, with no station."""
