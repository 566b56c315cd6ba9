"""The morning post, and the weekly prize that goes with it."""
