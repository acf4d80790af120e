"""Instruments and their file formats. Knows nothing of models, verdicts or MQTT."""
