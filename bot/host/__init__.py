"""For whoever hosts the bot: health, metrics, and the commands that read or copy its data."""
