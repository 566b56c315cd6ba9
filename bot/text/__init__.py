"""Languages, and the sentences that Discord and the terminal share."""
