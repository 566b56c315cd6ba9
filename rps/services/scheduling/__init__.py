"""Orders work that runs at the same time: locks, fair turns and threads."""
