"""The `adaptive` strategy. docs/authors/adaptive.md explains how its parts fit."""
