from tests.process.conftest import discord  # noqa: F401
