"""The daily and the ladder: short games against hidden rules."""
