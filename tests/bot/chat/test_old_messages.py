"""A tap clears a message that shows someone from before they were forgotten, and no other."""

from rps.records.deletion import Deletion


async def duel_between(chat, winner, loser):
    duel = await chat.rps(winner, "duel", user=loser)
    for who, throw in (winner, "Paper"), (loser, "Rock"):
        await chat.press(who, duel, throw)


async def test_joining_an_older_duel_after_being_forgotten_keeps_no_old_figures(chat):
    older = await chat.rps(chat.b, "duel")
    await chat.rps(chat.a, "rock")
    stats = await chat.rps(chat.a, "stats")
    await chat.forget(chat.a)
    await chat.press(chat.a, older, "Rock")
    await chat.rps(chat.a, "rock")
    new_stats = await chat.rps(chat.a, "stats")
    for message in (stats, new_stats):
        await chat.press(chat.b, message, "Home")
    assert chat.text(stats) == "This game has been deleted."
    assert "1 round" in chat.text(new_stats)


async def test_nobody_is_told_of_a_deletion_that_was_their_rivals(chat):
    await duel_between(chat, chat.a, chat.b)
    stats = await chat.rps(chat.a, "stats")
    await chat.forget(chat.b)
    assert chat.title(await chat.press(chat.a, stats, "Home")) == "Home"
    assert "deleted" not in chat.text(stats)


async def test_a_deletion_by_the_host_or_by_an_earlier_release_clears_too(chat):
    boards = [await chat.rps(who, "rock") for who in (chat.a, chat.b)]
    await chat.store.forget(chat.a.id, Deletion(chat.env.now().timestamp() + 1))
    await chat.store.delete(chat.b.id)
    for board in boards:
        await chat.press(chat.b, board, "Home")
    assert list(map(chat.text, boards)) == [
        "This game has been deleted.",
        "This message is out of date.",
    ]


async def test_cancel_says_that_nothing_was_deleted_only_if_that_is_so(chat):
    await chat.forget(chat.a)
    await chat.rps(chat.a, "rock")
    question = await chat.rps(chat.a, "forget")
    assert chat.text(await chat.press(chat.a, question, "Cancel")) == "Nothing was deleted."
