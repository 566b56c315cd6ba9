"""Backs up, restores and migrates the content of any store."""
