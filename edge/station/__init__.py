"""The loop, calibration, health, and the commands that CLI, MQTT and web all call."""
