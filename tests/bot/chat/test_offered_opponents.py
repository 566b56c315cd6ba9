"""What players see when the host offers only some opponents."""

from importlib.metadata import EntryPoint

from bot.chat.client import RpsBot
from rps.services.game import Game
from rps.services.opponents import Opponents
from strategies.registry import GROUP, Registry
from strategies.uniform import Uniform
from tests.loopback.model import walk
from tests.support import registry


async def offer(chat, *names):
    await chat.env.restart_bot(RpsBot(Game(chat.store, Opponents(registry(), "sequence", names))))


async def test_menus_suggestions_and_typed_names_keep_to_the_list(tinydb_chat):
    chat = tinydb_chat
    await offer(chat, "random")
    choices = await chat.a.autocomplete(chat.channel, "rps opponent", "name", "")
    assert [choice["value"] for choice in choices] == ["random", "default"]
    page = await chat.rps(chat.a, "opponent")
    [menu] = [part for part in walk(page.components) if part.get("custom_id") == "rps:opponent"]
    assert [option["value"] for option in menu["options"]] == ["random", "default"]
    assert "no opponent" in chat.text(await chat.rps(chat.a, "opponent", name="markov"))


async def test_a_stored_choice_is_passed_over_until_it_is_offered_again(tinydb_chat):
    chat = tinydb_chat
    await chat.rps(chat.a, "opponent", name="markov")
    await chat.env.bot.game.servers.set_default(chat.server.id, "fixed")
    await offer(chat, "random")
    assert "Habit Counter is switched off" in chat.text(await chat.rps(chat.a, "rock"))
    assert (await chat.record(chat.a)).pending.strategy == "sequence:n=5"
    await offer(chat, "markov")
    assert "switched off" not in chat.text(await chat.rps(chat.a, "rock"))
    assert (await chat.record(chat.a)).pending.strategy == "markov:n=3"


async def test_screens_keep_to_discords_limits_whatever_plug_ins_are_called(
    tinydb_chat, monkeypatch
):
    chat = tinydb_chat
    monkeypatch.setattr(Uniform, "__doc__", "*" * 3000)
    names = ["default", "z" * 200, *(f"p{number}".ljust(100, "*") for number in range(40))]
    plug_ins = Registry(EntryPoint(name, "strategies.uniform:Uniform", GROUP) for name in names)
    await chat.env.restart_bot(RpsBot(Game(chat.store, Opponents(plug_ins, names[1]))))
    pages = [await chat.rps(chat.a, "opponent")]
    for name in names[2:12]:
        pages += [await chat.rps(chat.a, "opponent", name=name), await chat.rps(chat.a, "rock")]
    pages += [await chat.rps(chat.a, command) for command in ("help", "verify", "stats")]
    pages.append(await chat.press(chat.a, pages[-1], "More stats"))
    pages.append(await chat.press(chat.a, await chat.rps(chat.a, "help"), "More commands"))
    for page in pages:
        parts = list(walk(page.components))
        assert "Home" in chat.buttons(page)  # so it is no error
        assert len(parts) <= 40
        assert len(chat.text(page)) <= 4000
        for values in ([option["value"] for option in part.get("options", ())] for part in parts):
            assert len(set(values)) == len(values) <= 25
