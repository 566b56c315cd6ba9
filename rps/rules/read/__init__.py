"""The read: the habits that a player's rounds give away, beyond chance."""
