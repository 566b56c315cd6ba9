"""Strategies from files and packages, and the processes that they run in."""
