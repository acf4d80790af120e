"""Push-broom cameras over GigE Vision, through Aravis."""
