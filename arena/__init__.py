"""Tournaments, replay on recorded people, and training."""
