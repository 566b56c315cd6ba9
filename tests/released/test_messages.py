"""Every button and menu entry that a release drew is answered, and does what it did."""

import json
import re
import shutil
import sys
from copy import deepcopy

import pytest

from bot.host import upkeep
from bot.settings import Settings
from bot.stores import open_to_write
from tests.loopback.model import BUTTON, ROW
from tests.process.observe import exported
from tests.released.messages import (
    EVERY_KIND,
    FIXTURES,
    RECORDINGS,
    controls,
    free_address,
    metrics,
    pinned,
    recorded,
)
from tests.released.record_messages import BUSY, CHALLENGER, MATCHED, RIVAL, SOLVER, VETERAN
from tests.released.test_data import holds
from tests.support import new_game

STRING_SELECT = 3
# `rps-bot run`, with its calendar set back to the time in its first argument.
RUN_AT = """
import runpy, sys, time
now, offset = time.time, float(sys.argv.pop(1)) - time.time()
time.time = lambda: now() + offset
runpy.run_module("bot", run_name="__main__")
"""


def name_of(folder):
    return folder.relative_to(FIXTURES).as_posix()


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


class Upgraded:
    """Today's bot on a release's data, with that release's messages still open."""

    def __init__(self, discord, home):
        self.discord, self._home = discord, home

    async def start(self, folder, *, same_day=False):
        shutil.copytree(folder / "data", self._home / "data")
        self.messages, self._address = recorded(folder), free_address()
        program = (
            ["-c", RUN_AT, str(expected(folder)["recorded_at"])] if same_day else ["-m", "bot"]
        )
        self._bot = await self.discord.start_bot(
            [sys.executable, *program, "run"],
            cwd=self._home,
            env={"RPS_HTTP_ADDRESS": self._address},
        )

    async def press(self, message, custom_id, value=None, user=None):
        """Presses a control on the message as it was recorded, and requires a proper answer."""
        message = self.discord.messages[message.id] = deepcopy(message)
        reply = await self.discord.click(
            message, custom_id, user=user or message.user, values=value and [value]
        )
        assert reply.ok, f"no answer to {custom_id} {value}"
        assert "another version" not in reply.text, f"{custom_id} {value} is unknown"
        return reply

    async def tap(self, name, part, user=None):
        """Presses the first control of a named message that has `part` in its id or value."""
        message = self.messages[name]
        found = (pair for pair in controls(message) if part in pair[0] or part == pair[1])
        return await self.press(message, *next(found), user)

    async def export(self, user):
        return await exported(self.discord, user=user)

    async def assert_no_errors(self):
        assert "Traceback" not in self._bot.output
        assert not self.discord.errors
        assert (await metrics(self._address))["rps_errors_total"] == 0


@pytest.fixture
async def bot(discord, tmp_path):
    upgraded = Upgraded(discord, tmp_path)
    yield upgraded
    await upgraded.assert_no_errors()


@pytest.fixture(params=EVERY_KIND, ids=name_of)
def every_kind(request):
    return request.param


def with_only(message, custom_id, value=None):
    control = {"type": BUTTON, "custom_id": custom_id, "style": 2, "label": "Press"}
    if value:
        options = [{"label": value, "value": value}]
        control = {"type": STRING_SELECT, "custom_id": custom_id, "options": options}
    changed = deepcopy(message)
    changed.components = [{"type": ROW, "components": [control]}]
    return changed


def test_the_recordings_hold_an_id_of_every_released_pattern():
    messages = [message for folder in RECORDINGS for message in recorded(folder).values()]
    ids = {custom_id for message in messages for custom_id, _ in controls(message)}
    patterns = {pattern for patterns in pinned("buttons") for pattern in patterns}
    assert [p for p in patterns if not any(re.fullmatch(p, known) for known in ids)] == []


@pytest.mark.parametrize(
    ("folder", "same_day"),
    [*((folder, False) for folder in RECORDINGS), *((folder, True) for folder in EVERY_KIND)],
    ids=lambda value: ("later", "same day")[value] if isinstance(value, bool) else name_of(value),
)
async def test_every_button_and_menu_entry_is_answered(bot, folder, same_day):
    await bot.start(folder, same_day=same_day)
    presses = [(message, *pair) for message in bot.messages.values() for pair in controls(message)]
    assert presses
    # Forgetting goes last, or the presses after it would meet no data.
    for message, custom_id, value in sorted(presses, key=lambda press: press[1].endswith(":yes")):
        await bot.press(message, custom_id, value)
        if value is None and not message.ephemeral:
            await bot.press(message, custom_id, user=RIVAL)


async def test_every_released_page_opens_from_a_button_and_from_a_menu(bot):
    await bot.start(EVERY_KIND[-1])
    for page in sorted({page for pages in pinned("pages") for page in pages}):
        for name, place in ("board", f"board:{VETERAN}"), ("help", "page:"):
            for control in (f"rps:go:{place}:{page}", None), (f"rps:menu:{place}", page):
                await bot.press(with_only(bot.messages[name], *control), *control)
    export = await bot.export(VETERAN)
    assert export["duels"]
    assert export["matches"]
    assert {puzzle["kind"] for puzzle in export["puzzles"]} == {"daily", "ladder"}


async def test_a_page_that_is_gone_would_be_noticed(bot):
    await bot.start(EVERY_KIND[-1])
    custom_id = "rps:go:page::no-such-page"
    with pytest.raises(AssertionError, match=r"is unknown|no answer"):
        await bot.press(with_only(bot.messages["help"], custom_id), custom_id)


@pytest.mark.parametrize(
    "name", ["typed throw", "board", "private board", "board in a DM", "user install", "rematch"]
)
async def test_a_throw_on_an_old_board_counts_against_the_seal_that_it_showed(
    bot, every_kind, name
):
    await bot.start(every_kind)
    board = bot.messages[name]
    await bot.tap(name, ":scissors")
    export = await bot.export(board.user)
    assert export["rounds"][:-1] == expected(every_kind)[str(board.user)]["rounds"]
    assert export["rounds"][-1]["player"] == "scissors"
    assert export["opened_seals"][-1]["seal"] in board.text


async def test_open_puzzles_play_on(bot, every_kind):
    await bot.start(every_kind, same_day=True)
    for name in ("daily", "ladder"):
        await bot.tap(name, "puzzle-hint")
        await bot.tap(name, ":paper")
    export = await bot.export(SOLVER)
    throws = [[played["player"] for played in puzzle["rounds"]] for puzzle in export["puzzles"]]
    assert throws == [["rock", "paper"]] * 2
    assert export["puzzle_progress"]["hints_taken"] == [1, 1]

    await bot.tap("ladder", "puzzle-quit")
    await bot.discord.slash("rps ladder", user=SOLVER)
    assert len((await bot.export(SOLVER))["puzzles"]) == 3
    assert not (await bot.tap("end of a daily", "puzzle-share")).ephemeral


async def test_open_duels_play_on(bot, every_kind):
    async def results(user=CHALLENGER):
        return [duel["result"] for duel in (await bot.export(user))["duels"]]

    await bot.start(every_kind, same_day=True)
    before = await results()
    await bot.tap("duel under way", ":scissors", RIVAL)
    await bot.tap("open challenge", ":rock")
    await bot.tap("open challenge", ":paper", MATCHED)
    assert (await results()).count("win") == before.count("win") + 1
    assert await results(MATCHED) == ["win"]

    await bot.tap("challenge", ":decline", RIVAL)
    await bot.tap("duel rematch", ":cancel")
    assert None not in await results()
    await bot.tap("end of a duel", ":rematch")
    assert (await results()).count(None) == 1

    assert await results(BUSY) == [None] * 10
    await bot.tap("too many duels", "cancel-all")
    assert None not in await results(BUSY)


async def test_old_offers_menus_and_questions_take_effect(bot, every_kind):
    await bot.start(every_kind)
    offer = await bot.tap("offer to a stranger", "rps:start")
    assert (await bot.export(RIVAL))["next_seal"]["seal"] in offer.text

    matches = len((await bot.export(MATCHED))["matches"])
    await bot.tap("end of a match", "rps:rematch")
    assert len((await bot.export(MATCHED))["matches"]) == matches + 1

    await bot.tap("opponent", "random")
    await bot.discord.slash("rps rock", user=VETERAN)  # the old opponent may have sealed this one
    assert (await bot.export(VETERAN))["next_seal"]["strategy"] == "random"

    await bot.tap("forget", ":no")
    assert (await bot.export(VETERAN))["rounds"]
    await bot.tap("forget", ":yes")
    assert (await bot.export(VETERAN))["rounds"] == []


@pytest.mark.parametrize("board", ["week", "ladder", "duels"])
async def test_a_press_on_an_old_leaderboard_takes_off_those_who_were_forgotten(
    bot, every_kind, board
):
    await bot.start(every_kind, same_day=True)
    message = bot.messages[f"{board} ranks"]
    rows = re.findall(r"^\*\*\d+\.\*\* (.*) · ", message.text, re.MULTILINE)
    assert rows
    for player in expected(every_kind).keys() - {"recorded_at"}:
        question = await bot.discord.slash("rps forget", user=int(player))
        await bot.discord.click(question, "Delete my data", user=int(player))
    await bot.press(message, *next(iter(controls(message))), user=RIVAL)
    text = bot.discord.messages[message.id].text
    assert [name for name in rows if name in text] == []


async def test_old_duels_count_toward_the_people_beaten(bot, every_kind):
    await bot.start(every_kind, same_day=True)
    board = await bot.discord.slash("rps leaderboard", options={"board": "duels"})
    assert f"user{CHALLENGER} · **1 beaten**, 2 wins" in board.text
    assert f"user{RIVAL}" not in board.text


async def test_the_backup_restores_all_rounds_puzzles_and_duels(every_kind, store_env):
    settings = Settings(store_env)
    await upkeep.restore(settings, every_kind / "backup.jsonl.gz", replace=False, missing=False)
    players = expected(every_kind)
    del players["recorded_at"]
    async with await open_to_write(settings, "") as store:
        for player, old in players.items():
            new = json.loads(json.dumps(await new_game(store).export(int(player))))
            for duel in old["duels"]:
                del duel["own_pick"]  # a restore discards hidden picks
                if duel["result"] is None:
                    del duel["result"]  # it has expired since
            assert holds(new, old), player
