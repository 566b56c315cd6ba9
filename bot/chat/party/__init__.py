"""`/rps party`: the whole channel against the bot."""

from rps.services.game import Game

from ..buttons import ButtonHandler
from ..request import Request
from ..ui.screen import Screen

START_ID = "rps:party:new"


class Parties:
    def __init__(self, game: Game) -> None:
        self.buttons: tuple[ButtonHandler, ...] = ()

    async def begin(self, request: Request) -> Screen:
        raise NotImplementedError

    async def close(self) -> None:
        """Calls off every party, on screen."""
