"""`rps-bot run`: the bot's life, from login to a clean stop."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial

from rps.services.game import Game
from rps.services.threads import in_own_thread

from .connection.proxy import proxy_from_environment
from .connection.supervisor import Supervisor
from .host.health import serving_health
from .logs import log_set_up
from .settings import Settings
from .signals import stop_requested
from .stores import ONE_WRITER, open_to_write

log = logging.getLogger(__name__)


async def run(settings: Settings, strategy: str | None) -> None:
    """Plays until a signal comes, then closes what it opened, from the client back to the store."""
    started = False
    # A plug-in or a database may hang at the start, and a signal must not have to wait for either.
    async with AsyncExitStack() as opened, _cancelled_by(stop_requested()):
        opponents = await in_own_thread(lambda: settings.opponents(strategy))
        settings.storage()  # a wrong address is named before a missing token
        calendar, shards, token = settings.calendar(), settings.shards(), settings.token()
        supervisor = Supervisor(token, proxy_from_environment(), *shards)
        store = await open_to_write(settings, ONE_WRITER, as_bot=True)
        await opened.enter_async_context(store)
        await opened.enter_async_context(serving_health(settings, supervisor, store))
        game = await opened.enter_async_context(Game(store, opponents, calendar=calendar).running())
        await opened.enter_async_context(aclosing(supervisor))
        # What start-up made lives for good, so the collector can skip it. No client is made yet:
        # a frozen one could never be freed.
        gc.freeze()
        started = True
        await supervisor.run(game, partial(log_set_up, settings, opponents.default))
    log.info("Stopped. Every round is saved." if started else "Stopped during start-up.")


@asynccontextmanager
async def _cancelled_by(stop: asyncio.Event) -> AsyncIterator[None]:
    """Cancels the block once `stop` is set, and goes on after it."""

    async def watch() -> None:
        await stop.wait()
        deadline.reschedule(0)

    deadline, watching = asyncio.timeout(None), asyncio.create_task(watch())
    try:
        async with deadline:
            yield
    except TimeoutError:
        if not deadline.expired():
            raise
    finally:
        watching.cancel()
