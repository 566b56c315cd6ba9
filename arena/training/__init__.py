"""Fits the weights of `adaptive`."""
