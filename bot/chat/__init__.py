"""All that speaks to Discord: the client, the cog, its buttons and its screens."""
