"""The `adaptive` strategy. docs/adaptive.md explains how its parts fit."""
