"""`rps-bot run`: the bot's life, from login to a clean stop."""

import asyncio
import gc
import logging

from rps.records.store import Store
from rps.services.game import Game
from rps.services.opponents import Opponents
from rps.services.scheduling.threads import in_own_thread

from .chat.cog import RpsCog
from .chat.sending.answers import Answers
from .host.health import serving_health
from .link.connection import Connection
from .link.network import proxy_from_environment
from .settings import Settings
from .signals import stop_requested
from .stores import ONE_WRITER, open_to_write

log = logging.getLogger(__name__)


async def run(settings: Settings, strategy: str | None) -> None:
    stop, answers = stop_requested(), Answers()
    starting = asyncio.create_task(_start(settings, strategy))
    stopping = asyncio.create_task(stop.wait())
    stopping.add_done_callback(lambda _: starting.cancel())
    try:
        opponents, connection, store = await starting
    except asyncio.CancelledError:
        if not stop.is_set():
            raise
        log.info("Stopped during start-up.")
        return
    finally:
        stopping.cancel()

    def logged_in() -> None:
        log.info("Strategy: %s", opponents.default)
        log.info("%s", settings.storage())
        _collect_garbage_less()

    async with store, connection, serving_health(settings, connection, store, answers):
        game = Game(store, opponents)
        cog = RpsCog(game, answers)
        async with game.crowd.learning():
            serving = asyncio.create_task(connection.serve(cog, logged_in))
            stopping = asyncio.create_task(stop.wait())
            await asyncio.wait([serving, stopping], return_when=asyncio.FIRST_COMPLETED)
            await answers.finish()
            stopping.cancel()
            if not serving.cancel():
                serving.result()
            await asyncio.wait([serving])
    log.info("Stopped. Every round is saved.")


async def _start(settings: Settings, strategy: str | None) -> tuple[Opponents, Connection, Store]:
    """A plug-in or a database may hang here, and a signal must not have to wait for either."""
    opponents = await in_own_thread(lambda: settings.opponents(strategy))
    settings.storage()  # a wrong address is named before a missing token
    shards, token = settings.shards(), settings.token()
    connection = Connection(token, proxy_from_environment(), *shards)
    return opponents, connection, await open_to_write(settings, ONE_WRITER, as_bot=True)


def _collect_garbage_less() -> None:
    """What start-up made lives for good, and what a throw makes is freed by its reference count."""
    gc.freeze()
    gc.set_threshold(20_000)
