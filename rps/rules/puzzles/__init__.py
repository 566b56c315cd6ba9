"""The daily and the ladder: short games against a hidden rule."""
