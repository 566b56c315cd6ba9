"""The daily and the ladder, and what a player may see of them."""
