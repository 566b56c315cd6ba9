"""Parties, as a channel sees them."""

import asyncio
import gc
import hashlib
import re
import weakref
from dataclasses import replace

import discord
import pytest

from bot.chat import party as parties
from bot.chat.party import screens, writer
from bot.chat.sending import wire
from bot.text.language import speaking
from rps import THROWS, Decision, Throw
from rps.errors import Unavailable
from rps.rules.party import LAST_ROUND, MOST_PLAYERS, BotThrow, Party
from rps.rules.results import Result
from rps.rules.seals import Seal
from rps.services.party_bot import PartyBot
from tests.loopback.model import walk
from tests.support import new_game

PICKED, LIFE, JUST_LOST = "\u2705", "\u2764\ufe0f", "\U0001f494"
DRAWN_APART = re.compile(r"[\u2300-\u27bf\U0001f000-\U0001faff]|\*\*.*?\*\*|<t:|-# |### ")
BOTS_ROCK = BotThrow(
    Seal.of(Decision(Throw.ROCK), "adaptive", 0, shown=True), dict.fromkeys(THROWS, 16.66)
)


@pytest.fixture
def chat(tinydb_chat, monkeypatch):
    """Its `results` are what other cogs hear. The simulator would wait out each second."""
    monkeypatch.setattr(writer, "_EDIT_EVERY_S", 0)
    tinydb_chat.results = []

    @tinydb_chat.env.bot.listen()
    async def on_rps_result(result):
        tinydb_chat.results.append(result)

    return tinydb_chat


@pytest.fixture
def always_rock(monkeypatch):
    monkeypatch.setattr(PartyBot, "first_throw", lambda _: replace(BOTS_ROCK, expected=None))
    monkeypatch.setattr(PartyBot, "choose", lambda *_: BOTS_ROCK)


async def pick(message, picks):
    for who, label in picks.items():
        assert (await who.click(message, label=label)).acknowledged


async def started(chat, picks):
    message = await chat.rps(chat.a, "party")
    await pick(message, picks)
    await pick(message, {chat.a: "Start"})
    return message


async def refusal(chat, who, message, label):
    answer = await chat.press(who, message, label)
    assert answer.ephemeral
    return chat.text(answer) + " ".join(chat.buttons(answer))


def manager(chat):
    role = chat.server.create_role("Staff", permissions=discord.Permissions(manage_guild=True))
    return chat.member("boss", roles=[role])


def row(chat, message, name):
    return re.search(rf"^.* {name}$", chat.text(message), re.MULTILINE)[0]


async def test_the_last_one_standing_wins_and_nothing_is_stored(chat, always_rock):
    picks = {chat.a: "Scissors", chat.b: "Paper"}
    message = await started(chat, picks)
    assert row(chat, message, "a").count(LIFE) == 2
    assert JUST_LOST in row(chat, message, "a")
    await pick(message, picks)
    await pick(message, picks)
    assert "b wins the party" in chat.text(message)
    assert chat.results == [Result("party", (chat.a.id, chat.b.id), (chat.b.id,), chat.server.id)]
    assert not (await chat.record(chat.a)).rounds

    again = await chat.press(chat.b, message, "Play again")
    assert again.id != message.id
    assert not again.ephemeral
    assert chat.title(again) == "Party: round 1"
    assert "b wins the party" in chat.text(message)


async def test_each_round_opens_the_seal_that_was_shown_before_it(chat):
    message = await chat.rps(chat.a, "party")
    for number in 1, 2:
        seal = chat.seal(message)
        await pick(message, {chat.a: "Rock", chat.b: "Paper"})
        if number == 1:
            await pick(message, {chat.a: "Start"})
        text = chat.text(message)
        proof = await chat.press(chat.member("c"), message, "Proof")
        opened, throw = re.search(r"`((\w+):\w+)`", chat.text(proof)).groups()
        assert proof.ephemeral
        assert opened not in text
        assert hashlib.sha256(opened.encode()).hexdigest() == seal == chat.seal(proof)
        assert f"**{throw}**" in text
        assert ("was random" in text) == (number == 1) == ("I expected" not in text)
    await chat.restart()
    assert chat.seal(await chat.press(chat.a, message, "Proof")) == seal


async def test_a_pick_is_ticked_but_hidden_and_final(chat, always_rock):
    message = await started(chat, {chat.a: "Rock", chat.b: "Rock"})
    before = chat.text(message)
    await pick(message, {chat.a: "Scissors"})
    assert chat.text(message) == before.replace("\u23f3 a", f"{PICKED} a") != before
    assert "already picked scissors" in await refusal(chat, chat.a, message, "Paper")


async def test_a_round_closes_by_itself_and_one_with_no_pick_calls_it_off(chat, always_rock):
    message = await chat.rps(chat.a, "party")
    await pick(message, {chat.b: "Rock"})
    for seconds, number, last in (120, 1, ""), (20, 2, "Everyone picked"), (20, 3, "not pick: b"):
        assert f"<t:{int(chat.env.now().timestamp()) + seconds}:R>" in chat.text(message)
        assert last in chat.text(message)
        await pick(message, {chat.a: "Rock"} if number < 3 else {})
        await chat.env.advance_time(seconds - 1)
        assert chat.title(message) == f"Party: round {number}"
        await chat.env.advance_time(1)
    assert "No pick reached me" in chat.text(message)
    assert not chat.results


async def test_the_bot_wins_if_the_last_players_fall_together(chat, always_rock):
    message = await started(chat, picks := {chat.a: "Scissors", chat.b: "Scissors"})
    await pick(message, picks)
    await pick(message, picks)
    assert "I win the party" in chat.text(message)
    assert "Round 3" in chat.text(await chat.press(chat.a, message, "Proof"))
    assert [result.winners for result in chat.results] == [()]


async def test_a_rounds_time_runs_from_when_it_is_shown(chat, always_rock, monkeypatch):
    message = await chat.rps(chat.a, "party")
    await pick(message, {chat.a: "Rock", chat.b: "Rock"})
    faults = [OSError(), OSError()]

    async def edit(interaction, real=discord.Interaction.edit_original_response, **fields):
        if faults:
            raise faults.pop()
        await real(interaction, **fields)

    monkeypatch.setattr(discord.Interaction, "edit_original_response", edit)
    monkeypatch.setattr(writer, "_EDIT_EVERY_S", 12)
    await pick(message, {chat.a: "Start"})
    await chat.env.advance_time(3 * 12 + 19)
    await pick(message, {chat.a: "Rock", chat.b: "Rock"})
    await chat.env.advance_time(12)
    assert chat.title(message) == "Party: round 3"
    assert chat.text(message).count(LIFE) == 6


@pytest.mark.parametrize(
    ("lost", "back"),
    [
        ([("disconnect",)], ("resumed",)),
        ([("disconnect",)], ("connect",)),
        ([("disconnect",), ("shard_disconnect", 1), ("resumed",)], ("shard_resumed", 1)),
    ],
)
async def test_an_outage_costs_nobody_a_life(chat, always_rock, lost, back):
    message = await started(chat, {chat.a: "Rock", chat.b: "Rock"})
    await pick(message, {chat.a: "Rock"})
    for events, seconds in (lost, 70), ([back], 29):
        for event in events:
            chat.env.bot.dispatch(*event)
        await chat.env.settle()
        await chat.env.advance_time(seconds)
        assert chat.title(message) == "Party: round 2"
    await chat.env.advance_time(2)
    assert chat.title(message) == "Party: round 3"


async def test_a_long_outage_calls_it_off(chat, always_rock):
    message = await started(chat, {chat.a: "Rock", chat.b: "Rock"})
    chat.env.bot.dispatch("disconnect")
    await chat.env.settle()
    await chat.env.advance_time(301)
    assert "I was interrupted" in chat.text(message)


async def test_it_needs_two_players_and_only_its_starter_can_start_it(chat):
    message = await chat.rps(chat.a, "party")
    assert "Pick a throw first" in await refusal(chat, chat.a, message, "Start")
    await pick(message, {chat.a: "Rock"})
    assert "needs two players" in await refusal(chat, chat.a, message, "Start")
    assert "Only whoever began" in await refusal(chat, chat.b, message, "Start")
    await chat.env.advance_time(120)
    assert "Fewer than two players" in chat.text(message)
    assert not chat.results
    assert not (await chat.rps(chat.b, "party")).ephemeral


async def test_a_manager_can_start_a_party_without_joining_it(chat):
    message = await chat.rps(chat.a, "party")
    await pick(message, {chat.b: "Rock", chat.member("c"): "Rock"})
    assert "Pick a throw first" in await refusal(chat, chat.a, message, "Start")
    await pick(message, {manager(chat): "Start"})
    assert chat.title(message) == "Party: round 2"


@pytest.mark.parametrize("name", ["a", "boss"])
@pytest.mark.parametrize("is_under_way", [False, True])
async def test_its_starter_or_a_manager_calls_it_off_once_sure(chat, name, is_under_way):
    who, picks = chat.a if name == "a" else manager(chat), {chat.a: "Rock", chat.b: "Rock"}
    message = await (started(chat, picks) if is_under_way else chat.rps(chat.a, "party"))
    assert "Only whoever began" in await refusal(chat, chat.b, message, "Call off")
    first, second = [await chat.press(who, message, "Call off") for _ in range(2)]
    assert first.ephemeral
    assert "Rock" in chat.buttons(message)
    await pick(first, {who: "Yes, call it off"})
    assert "is over" in await refusal(chat, who, second, "Yes, call it off")
    assert f"called off.** {name} ended it" in chat.text(message)
    assert not chat.results
    assert "round 1" in chat.text(await chat.press(chat.b, message, "Play again"))


async def test_the_command_moves_a_party_once_a_round_for_each_who_has_a_part(chat, always_rock):
    old = await chat.rps(chat.a, "party")
    await pick(old, {chat.a: "Rock"})
    seal, message = chat.seal(old), await chat.rps(chat.b, "party")
    assert ("has moved" in chat.text(old), chat.buttons(old)) == (True, {})
    assert chat.seal(message) == seal
    assert "already moved" in chat.text(await chat.rps(chat.b, "party"))
    await pick(message, {chat.b: "Rock", chat.a: "Start"})
    assert "started without you" in chat.text(await chat.rps(chat.member("c"), "party"))
    for who in chat.b, manager(chat):
        await chat.env.advance_time(19)
        message = await chat.rps(who, "party")
        assert chat.title(message) == "Party: round 2"
    await pick(message, {chat.a: "Rock", chat.b: "Rock"})
    assert chat.title(message) == "Party: round 3"


async def test_one_person_has_one_party_at_a_time(chat):
    await chat.rps(chat.a, "party")
    chat.channel = chat.server.create_text_channel("second")
    assert "in another channel" in chat.text(await chat.rps(chat.a, "party"))
    await chat.env.advance_time(120)
    assert not (await chat.rps(chat.a, "party")).ephemeral


async def test_someone_who_is_forgotten_leaves_the_party(chat, always_rock):
    await chat.forget(chat.b)  # which is no reason to keep them out later
    gone = chat.member("Zelda")
    message = await chat.rps(gone, "party")
    await pick(message, {chat.a: "Rock", chat.b: "Rock", gone: "Rock"})
    await chat.forget(gone)
    assert "Zelda" not in chat.text(message)
    await pick(message, {chat.a: "Start"})
    await chat.forget(chat.a)
    assert "b wins the party" in chat.text(message)
    assert chat.results == [Result("party", (chat.b.id,), (chat.b.id,), chat.server.id)]


async def test_a_deletion_by_another_process_is_noticed_at_the_next_pick(chat, always_rock):
    gone = chat.member("Zelda")
    message = await started(chat, {chat.a: "Rock", chat.b: "Rock", gone: "Rock"})
    await new_game(chat.store).forget(gone.id)
    await pick(message, {chat.a: "Rock"})
    assert "Zelda" not in chat.text(message)
    assert chat.title(message) == "Party: round 2"


@pytest.mark.parametrize("stalls", [False, True])
async def test_it_goes_on_without_the_store(chat, always_rock, monkeypatch, stalls):
    async def deletion_of(*_):
        await asyncio.sleep(3600 * stalls)
        raise Unavailable("it is down")

    message = await chat.rps(chat.a, "party")
    monkeypatch.setattr(chat.env.bot.game, "deletion_of", deletion_of)
    await pick(message, picks := {chat.a: "Rock", chat.b: "Rock"})
    await pick(message, {chat.a: "Start"})
    await pick(message, picks)
    assert chat.title(message) == "Party: round 3"


async def test_a_party_is_not_kept_in_memory_once_its_end_is_shown(chat, monkeypatch):
    kept = weakref.WeakSet()

    def first_throw(bot):
        kept.add(bot)
        return BOTS_ROCK

    monkeypatch.setattr(PartyBot, "first_throw", first_throw)
    await chat.rps(chat.a, "party")
    await chat.rps(chat.b, "party")
    assert len(kept) == 1
    await chat.env.advance_time(120)
    gc.collect()
    assert not kept


async def test_someone_who_is_late_or_out_is_offered_a_game_of_their_own(chat, always_rock):
    picks = {chat.a: "Rock", chat.b: "Rock", (loser := chat.member("c")): "Scissors"}
    message = await started(chat, picks)
    await pick(message, picks)
    await pick(message, picks)
    for who, why in (chat.member("d"), "started without you"), (loser, "no lives left"):
        told = await refusal(chat, who, message, "Rock")
        assert why in told
        assert "Start my own game" in told


async def test_a_channel_has_one_party_and_a_process_only_so_many(chat, monkeypatch):
    monkeypatch.setattr(parties, "MOST_PARTIES", 2)
    home = await chat.rps(chat.a, "home")
    assert not (await chat.press(chat.a, home, "Party")).ephemeral
    assert "has a party already" in await refusal(chat, chat.a, home, "Party")
    for name, is_refused in ("second", False), ("third", True):
        chat.channel = chat.server.create_text_channel(name)
        answer = await chat.rps(chat.member(name), "party")
        assert answer.ephemeral == ("too many parties" in chat.text(answer)) == is_refused


async def test_the_message_keeps_the_language_of_whoever_began_it(chat):
    async def relabel(interaction):
        if interaction.user.id == chat.a.id:
            interaction.locale = discord.Locale.german
        return True

    chat.env.bot.tree.interaction_check = relabel
    message = await chat.rps(chat.a, "party")
    await pick(message, {chat.b: "Stein"})
    assert chat.title(message) == "Party: Runde 1"
    assert "already picked" in await refusal(chat, chat.b, message, "Stein")
    await chat.restart()
    await pick(message, {chat.b: "Stein"})
    assert "abgesagt" in chat.text(message)


async def test_a_fault_in_the_bots_throw_calls_the_party_off(chat, monkeypatch):
    monkeypatch.setattr(PartyBot, "choose", lambda *_: 1 / 0)
    message = await started(chat, {chat.a: "Rock", chat.b: "Rock"})
    assert "called off" in chat.text(message)


@pytest.mark.parametrize("language", ["en-US", "de", "es-ES", "fr", "pt-BR", "ru"])
@pytest.mark.parametrize("name", ["|" * 32, "\U0001f389" * 32, "\u05d0" + "|\u0301" * 15, ""])
@pytest.mark.parametrize("players", [3, 12, 13, MOST_PLAYERS])
async def test_any_room_fits_a_message_and_keeps_its_number_of_lines(players, name, language):
    party, names, texts = Party(0, BOTS_ROCK), dict.fromkeys(range(players), name), []
    for number in range(1, LAST_ROUND + 1):
        for player in party.standing or names:
            party = party.pick(player, number, Throw.ROCK if player else Throw.SCISSORS)
        party = (party.start(0) if number == 1 else party).open(BOTS_ROCK)
        if number in (1, 2, 3, 4, LAST_ROUND):
            with speaking(language):
                screen = screens.party_screen("rps:party:1:de", party, names, 2e9)
            texts.append(screen.content + (screen.small_print or ""))
            for part in walk(wire.as_new(screen)["view"].to_components()):
                assert len(DRAWN_APART.findall(part.get("content", ""))) <= 199
    assert max(len(text.encode("utf-16-le")) // 2 for text in texts) <= 4000
    assert len({text.count("\n") for text in texts[:-1]}) == 1
    assert texts[-1].count("\U0001f3c6") == players  # all but the first, and the verdict


async def test_long_names_that_begin_alike_can_be_told_apart(chat):
    twins = [chat.member(f"xX_DarkSlayer_{year}_Xx") for year in (2009, 2010)]
    message = await chat.rps(chat.a, "party")
    await pick(message, dict.fromkeys(twins, "Rock"))
    assert len({line for line in chat.text(message).splitlines() if PICKED in line}) == 2
