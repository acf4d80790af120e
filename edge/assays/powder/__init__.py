"""Adulteration of a powder, from one spectrum or a scanned tray."""
