"""The Discord cog, the terminal game, the settings and the command line."""
