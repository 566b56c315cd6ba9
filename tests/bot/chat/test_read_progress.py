"""What the read's page says of a change, and of a habit too faint to name."""

import pytest

from tests.rps.scripts import dice, loop, played, repeats_after_a_loss, stored, then

HABIT = repeats_after_a_loss(0.8)


@pytest.fixture
def page_after(tinydb_chat):
    async def page(script, rounds):
        chat = tinydb_chat
        await stored(chat.store, played(script, rounds), chat.a.id)
        message = await chat.rps(chat.a, "stats")
        return chat.text(message), bool(message.attachments)

    return page


async def test_a_dropped_habit_is_told_as_dropped_with_no_advice_or_picture(page_after):
    text, has_picture = await page_after(then(HABIT, 510, dice), 710)
    assert "Harder to read now" in text
    assert 'You have dropped a tell. It was: "After a loss you repeat your throw' in text
    assert "rounds 611 to 710" in text
    for untrue in "That is a tell", "I can read you", "💡", "easier to read":
        assert untrue not in text
    assert not has_picture


async def test_a_new_habit_is_told_as_worse_with_advice(page_after):
    text, has_picture = await page_after(then(dice, 200, loop("R")), 300)
    assert "100 times out of 100. That is a tell: too strong to be luck. It has got worse" in text
    assert "💡" in text
    assert has_picture


async def test_a_steady_habit_is_told_of_no_change(page_after):
    text, _ = await page_after(HABIT, 300)
    assert "That is a tell" in text
    assert "Your latest 100 rounds show no clear change." in text


@pytest.mark.parametrize(
    "throws", ["RPSSRPSPRS", "RRPSPSSRPS", "SRSPPRSRPS", "RRPSRPSSPRPSRRSPPSRS"]
)
async def test_an_even_mix_has_no_habit(page_after, throws):
    text, has_picture = await page_after(loop(throws), len(throws))
    assert "No habit stands out." in text
    assert "💡" not in text
    assert not has_picture


async def test_a_habit_that_is_nearly_a_tell_is_named_as_luck_perhaps(page_after):
    text, _ = await page_after(loop("RRPRRRSRRR"), 10)
    assert "You favour rock: 8 times out of 10. That is your strongest habit" in text
