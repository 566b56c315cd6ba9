"""Every button and menu entry that a release drew is answered, and does what it did.

Starting a bot is slow, so each release has one test, whose steps share a bot and follow each other.
"""

import re
import shutil
from copy import deepcopy

import pytest

from tests.loopback.clock import Clock
from tests.loopback.model import MEMBER
from tests.process.observe import exported
from tests.released.fixtures import (
    EVERY_KIND,
    FORMATS,
    INTERFACE,
    a_minute_after,
    controls,
    expected,
    name_of,
    recorded,
)
from tests.released.interface import free_address, metric_names, metrics_page
from tests.released.record_messages import (
    ABSENT,
    BUSY,
    CHALLENGER,
    DAY_S,
    HINTED,
    LEADER,
    MANAGER,
    MATCHED,
    RIVAL,
    SOLVER,
    VETERAN,
)
from tests.released.test_interface import promised

BOARDS = ("typed throw", "board", "private board", "board in a DM", "user install")
FEW_KINDS = [folder for folder in FORMATS if folder / "every-kind" not in EVERY_KIND]


class Upgraded:
    """Today's bot on a release's data, with that release's messages still open."""

    def __init__(self, discord, home):
        self.discord, self._home = discord, home
        self._clock, self._address = Clock(discord, home / "clock"), free_address()

    async def start(self, folder):
        shutil.copytree(folder / "data", self._home / "data")
        self.messages, self.expected = recorded(folder), expected(folder)
        self._recorded_at = a_minute_after(folder)
        self.set_day(0)
        self._bot = await self.discord.start_bot(
            self._clock.command("bot", "run"),
            cwd=self._home,
            env={"RPS_HTTP_ADDRESS": self._address},
        )

    def set_day(self, days_later):
        self._clock.set(self._recorded_at + days_later * DAY_S)

    async def press(self, message, custom_id, value=None, user=None, permissions=MEMBER):
        """Presses a control on the message as it was recorded, and requires a proper answer."""
        message = self.discord.messages[message.id] = deepcopy(message)
        user, values = user or message.user or RIVAL, value and [value]
        reply = await self.discord.click(
            message, custom_id, user=user, values=values, permissions=permissions
        )
        assert reply.ok, f"no answer to {custom_id} {value}"
        assert "another version" not in reply.text, f"{custom_id} {value} is unknown"
        return reply

    async def tap(self, name, part, user=None, **options):
        """Presses the first control of a named message that has `part` in its id or value."""
        message = self.messages[name]
        found = (pair for pair in controls(message) if part in pair[0] or part == pair[1])
        return await self.press(message, *next(found), user, **options)

    async def export(self, user):
        return await exported(self.discord, user=user)

    async def duel_results(self, user):
        return [duel["result"] for duel in (await self.export(user))["duels"]]

    async def assert_no_errors(self):
        assert "Traceback" not in self._bot.output
        assert not self.discord.errors
        page = await metrics_page(self._address)
        assert promised(INTERFACE["metrics"]) <= set(metric_names(page))
        assert not any(map(float, re.findall(r"^rps_errors_total.* (\S+)$", page, re.MULTILINE)))


@pytest.fixture
def bot(discord, tmp_path):
    return Upgraded(discord, tmp_path)


def test_the_recordings_hold_every_released_kind_of_button_and_every_page():
    messages = [message for folder in EVERY_KIND for message in recorded(folder).values()]
    pairs = {pair for message in messages for pair in controls(message)}
    for pattern in INTERFACE["buttons"]:
        assert any(re.fullmatch(pattern, custom_id) for custom_id, _ in pairs), pattern
    leading = [pair for pair in pairs if pair[0].startswith(("rps:go:", "rps:menu:"))]
    pages = {value or custom_id.rpartition(":")[2] for custom_id, value in leading}
    assert set(INTERFACE["pages"]) <= pages


@pytest.mark.parametrize("folder", FEW_KINDS, ids=name_of)
async def test_the_few_recorded_messages_of_a_format_play_on(bot, folder):
    await bot.start(folder)
    bot.set_day(400)
    reply = await bot.tap("match", bot.expected["match_button"])
    export = await bot.export(1002)
    seal = bot.expected["exports"]["1002"]["next_seal"]["seal"]
    assert export["opened_seals"][-1]["seal"] == seal
    assert sum(export["matches"]["77"]["score"].values()) == 2
    assert export["next_seal"]["seal"] in reply.text

    assert "wins the duel" in (await bot.tap("duel", bot.expected["duel_button"])).text
    assert (await bot.duel_results(1001))[0] == "win"

    before = len((await bot.export(1001))["rounds"])
    board = await bot.tap("board", ":paper")
    # Format 1's seal is from before the server chose its opponent, so that tap only redraws.
    counted = int(folder.name != "format-1")
    await bot.discord.click(board, "Rock", user=1001)
    assert len((await bot.export(1001))["rounds"]) == before + counted + 1

    offer = await bot.tap("offer", "rps:start")
    assert (await bot.export(1003))["next_seal"]["seal"] in offer.text

    await every_control_is_answered(bot)
    await the_question_before_deleting_takes_effect(bot)
    await bot.assert_no_errors()


@pytest.mark.parametrize("folder", EVERY_KIND, ids=name_of)
async def test_every_kind_of_message_plays_on(bot, folder):
    await bot.start(folder)
    since_format_3 = "home" in bot.messages
    await the_leaderboards_list_whom_they_did(bot)
    if since_format_3:
        await the_leaderboards_keep_their_figures(bot)
    await a_throw_counts_against_the_seal_that_its_board_showed(bot)
    await open_puzzles_play_on(bot)
    await open_duels_play_on(bot)
    await offers_and_menus_take_effect(bot)
    if since_format_3:
        await a_daily_keeps_its_wins_and_its_hint(bot)
        await the_question_before_giving_up_takes_effect(bot)
        await a_party_is_called_off_and_another_begins(bot)
        await home_and_the_morning_post_lead_on(bot)

    bot.set_day(3)  # puzzles and duels have expired, and the week's leaderboard has not
    if since_format_3:
        await an_expired_duel_goes_to_its_leader(bot)
    await every_control_is_answered(bot)
    await a_page_that_is_gone_would_be_noticed(bot)
    await the_question_before_deleting_takes_effect(bot)
    await a_press_takes_the_forgotten_off_a_leaderboard(bot)
    await bot.assert_no_errors()


def rows_in(text):
    """The name and the figures in each row of a leaderboard."""
    return re.findall(r"^\*\*\d+\.\*\* (.*) · (.*)", text, re.MULTILINE)


async def leaderboard(bot, **options):
    return rows_in((await bot.discord.slash("rps leaderboard", options=options)).text)


async def the_leaderboards_list_whom_they_did(bot):
    for board in ("week", "ladder"):
        before = dict(rows_in(bot.messages[f"{board} ranks"].text))
        assert before
        assert list(dict(await leaderboard(bot, board=board))) == list(before)
    # Format 2 counted wins alone.
    assert await leaderboard(bot, board="duels") == [(f"user{CHALLENGER}", "**1 beaten**, 2 wins")]


async def the_leaderboards_keep_their_figures(bot):
    for board in ("week", "ladder"):
        reply = await bot.tap("duels ranks", f":{board}")
        assert rows_in(reply.text) == rows_in(bot.messages[f"{board} ranks"].text)
    reply = await bot.tap("private week ranks", "vs:adaptive")
    assert "Best against" in reply.text
    assert f"user{VETERAN}" in dict(rows_in(reply.text))


async def a_throw_counts_against_the_seal_that_its_board_showed(bot):
    """A player's boards all show one seal, so only the first press on any of them counts."""
    played = set()
    for name in (*BOARDS, "match under way", "first board"):
        if board := bot.messages.get(name):
            reply = await bot.tap(name, ":paper" if board.user in played else ":scissors")
            played.add(board.user)
            export = await bot.export(board.user)
            assert export["rounds"][:-1] == bot.expected[str(board.user)]["rounds"], name
            assert export["rounds"][-1]["player"] == "scissors", name
            assert export["opened_seals"][-1]["seal"] in board.text, name
            assert export["next_seal"]["seal"] in reply.text, name

    # This player chose another opponent after the board was drawn, so a tap only redraws it.
    reply = await bot.tap("rematch", ":scissors")
    export = await bot.export(MATCHED)
    assert export["rounds"] == bot.expected[str(MATCHED)]["rounds"]
    assert export["next_seal"]["strategy"].startswith("markov")
    assert export["next_seal"]["seal"] in reply.text


async def open_puzzles_play_on(bot):
    for name in ("daily", "ladder"):
        await bot.tap(name, "puzzle-hint")
        await bot.tap(name, ":paper")
    export = await bot.export(SOLVER)
    throws = [[played["player"] for played in puzzle["rounds"]] for puzzle in export["puzzles"]]
    assert throws == [["rock", "paper"]] * 2
    assert export["puzzle_progress"]["hints_taken"] == [1, 1]
    assert not (await bot.tap("end of a daily", "puzzle-share")).ephemeral

    if "asked to give up" not in bot.messages:  # in format 2, one press did it
        await bot.tap("ladder", "puzzle-quit")
        await bot.discord.slash("rps ladder", user=SOLVER)
        assert len((await bot.export(SOLVER))["puzzles"]) == 3


async def a_daily_keeps_its_wins_and_its_hint(bot):
    board = await bot.tap("daily with a hint", ":rock")
    for _ in range(20):
        board = await bot.discord.click(board, "Rock", user=HINTED)
    [old] = [p for p in bot.expected[str(HINTED)]["puzzles"] if p["kind"] == "daily"]
    [new] = [p for p in (await bot.export(HINTED))["puzzles"] if p["kind"] == "daily"]
    assert len(new["rounds"]) == 30
    assert new["rounds"][:9] == old["rounds"]
    wins = 9 + sum(played["bot"] == "scissors" for played in new["rounds"][9:])
    assert f"{wins - 2} points" in board.text


async def the_question_before_giving_up_takes_effect(bot):
    for answer, puzzles in ("puzzle-resume", 2), ("puzzle-quit", 3):
        await bot.tap("asked to give up", answer)
        await bot.discord.slash("rps ladder", user=HINTED)
        assert len((await bot.export(HINTED))["puzzles"]) == puzzles


async def open_duels_play_on(bot):
    before = await bot.duel_results(CHALLENGER)
    await bot.tap("duel under way", ":scissors", RIVAL)
    await bot.tap("open challenge", ":rock")
    await bot.tap("open challenge", ":paper", MATCHED)
    assert (await bot.duel_results(CHALLENGER)).count("win") == before.count("win") + 1
    assert await bot.duel_results(MATCHED) == ["win"]

    await bot.tap("challenge", ":decline", RIVAL)
    await bot.tap("duel rematch", ":cancel")
    assert None not in await bot.duel_results(CHALLENGER)
    del bot.messages["challenge"], bot.messages["duel rematch"]  # their buttons are gone now
    await bot.tap("end of a duel", ":rematch")
    assert (await bot.duel_results(CHALLENGER)).count(None) == 1

    assert await bot.duel_results(BUSY) == [None] * 10
    await bot.tap("too many duels", "cancel-all")
    assert None not in await bot.duel_results(BUSY)


async def an_expired_duel_goes_to_its_leader(bot):
    await bot.tap("duel left to expire", ":scissors", ABSENT)
    [duel] = (await bot.export(LEADER))["duels"]
    assert (duel["result"], len(duel["throws"])) == ("win", 1)


async def offers_and_menus_take_effect(bot):
    offer = await bot.tap("offer to a stranger", "rps:start")
    assert (await bot.export(RIVAL))["next_seal"]["seal"] in offer.text

    matches = len((await bot.export(MATCHED))["matches"])
    await bot.tap("end of a match", "rps:rematch")
    assert len((await bot.export(MATCHED))["matches"]) == matches + 1

    await bot.tap("opponent", "random")
    assert (await bot.export(VETERAN))["chosen_opponent"] == "random"


async def a_party_is_called_off_and_another_begins(bot):
    assert "called off" in (await bot.tap("party to join", ":start")).text
    assert "called off" in (await bot.tap("party under way", ":rock")).text
    assert "Party: round 1" in (await bot.tap("end of a party", "rps:party:new")).text


async def home_and_the_morning_post_lead_on(bot):
    assert not (await bot.tap("home", ":match-10")).ephemeral
    assert (await bot.tap("home from a private board", ":play")).ephemeral
    matches = (await bot.export(VETERAN))["matches"].values()
    assert [match["first_to"] for match in matches] == [10]
    assert "all 10 rungs" in (await bot.tap("champion's home", "share-ladder")).text

    for name, user in ("greeting", BUSY), ("morning post", RIVAL):
        assert (await bot.tap(name, ":daily", user)).ephemeral
        assert [puzzle["kind"] for puzzle in (await bot.export(user))["puzzles"]] == ["daily"]

    async def names_the_channel():
        channel = f"<#{bot.messages['greeting'].channel}>"
        return channel in (await bot.discord.slash("rps-admin channel", permissions=MANAGER)).text

    await bot.tap("posts on", "rps:stop-posts")
    assert await names_the_channel()
    await bot.tap("posts on", "rps:stop-posts", permissions=MANAGER)
    assert not await names_the_channel()


async def every_control_is_answered(bot):
    """A stranger presses each public button too. Deleting is left to a later step."""
    presses = {
        (custom_id, value, message.user, message.ephemeral, message.guild): message
        for message in bot.messages.values()
        for custom_id, value in controls(message)
        if not custom_id.endswith(":yes")
    }
    assert presses
    for (custom_id, value, *_), message in presses.items():
        await bot.press(message, custom_id, value)
        if value is None and not message.ephemeral:
            await bot.press(message, custom_id, user=RIVAL)


async def a_page_that_is_gone_would_be_noticed(bot):
    message = deepcopy(bot.messages["forget"])
    message.buttons[0]["custom_id"] = custom_id = "rps:go:page::no-such-page"
    with pytest.raises(AssertionError, match=r"is unknown|no answer"):
        await bot.press(message, custom_id)


async def the_question_before_deleting_takes_effect(bot):
    player = bot.messages["forget"].user
    await bot.tap("forget", ":no")
    assert (await bot.export(player))["rounds"]
    await bot.tap("forget", ":yes")
    assert (await bot.export(player))["rounds"] == []


async def a_press_takes_the_forgotten_off_a_leaderboard(bot):
    for player in map(int, bot.expected.keys() - {"recorded_at"}):
        question = await bot.discord.slash("rps forget", user=player)
        await bot.discord.click(question, "Delete my data", user=player)
    for name, message in bot.messages.items():
        if name.endswith(" ranks") and not message.ephemeral:
            names = dict(rows_in(message.text))
            assert names
            await bot.press(message, *controls(message)[0], user=RIVAL)
            assert [n for n in names if n in bot.discord.messages[message.id].text] == []
