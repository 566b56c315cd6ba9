"""Duels between two people, with their pings and their expiry."""
