"""Whom a strategy can play in the arena: scripts, simulated people and competition bots."""
