"""What is public: who may write where, what Discord makes of an answer, and deferred presses."""

import asyncio
from copy import deepcopy

from tests.loopback.model import MEMBER
from tests.process.members import play_daily
from tests.process.observe import exported
from tests.process.test_answers import bot_after

READER = MEMBER & ~(1 << 11)  # without Send Messages


def public(discord):
    return [m for m in discord.messages.values() if not (m.ephemeral or m.deleted)]


async def test_nothing_is_posted_for_someone_who_may_not_write_there(discord, start):
    await start()
    await play_daily(discord, 123, 30)
    board, end = await discord.slash("rps rock"), await discord.slash("rps daily")
    home = await discord.click(board, "Home", permissions=READER)
    for page, label in (end, "Share"), (home, "Duel"), (home, "Party"):
        refusal = await discord.click(page, label, permissions=READER)
        assert "You cannot write in this channel" in refusal.text
    for label in ("Play", "Match to 3"):
        assert "Rock" in (await discord.click(home, label, permissions=READER)).text
    assert (await discord.slash("rps stats", permissions=READER)).ephemeral
    assert public(discord) == [board.message]
    assert (await exported(discord))["duels"] == []

    # A duel that Discord hides is dropped.
    discord.slowmode = True
    hidden = await discord.slash("rps duel 124", guild=None, user_install=True, linger=0.3)
    assert "to you alone" in hidden.text
    assert ((await exported(discord))["duels"], hidden.followups) == ([], 0)

    # Cancel is tapped before "Delete my data" has redrawn the question.
    question = await discord.slash("rps forget")
    before = deepcopy(question.message)
    await asyncio.gather(
        *(discord.click(question, label, as_seen=before) for label in ("Delete my data", "Cancel"))
    )
    assert question.text.startswith("Deleted.")


async def test_a_deferred_press_can_post_or_clear_and_leaves_nothing_thinking(discord, tmp_path):
    at_once = "import bot.chat.sending.delivery as d; d.DEFER_AFTER_S = 0"
    await discord.start_bot(bot_after(at_once), cwd=tmp_path)
    duel = await discord.slash("rps duel")
    await discord.click(duel, "Rock")
    await discord.click(duel, "Paper", user=124)
    rematch = await discord.click(duel, "Rematch", linger=0.3)
    [challenge, ping] = rematch.messages
    assert (challenge.ephemeral, ping.content.endswith(f"/{challenge.id}")) == (False, True)
    await discord.click(await discord.slash("rps forget"), "Delete my data")
    before, posts = deepcopy(duel.message), len(public(discord))
    await discord.click(duel, "Rematch", user=124)
    await discord.click(duel, "Rematch", user=124, as_seen=before, timeout=0.3)
    assert "has been deleted" in duel.message.text
    assert len(public(discord)) == posts
