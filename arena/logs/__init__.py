"""Reads recorded people from CSV logs and exports."""
