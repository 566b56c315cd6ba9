"""Measurements too long for the tests. Run them from the project's folder."""
