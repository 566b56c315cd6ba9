"""Keeps `rps-bot run` connected to Discord, whatever goes wrong in between."""
