"""Reads a reason as a player would, and recounts it from the rounds. Shares no code with the bot.

A game is a list of (the player's throw, the bot's), as 0, 1 and 2.
"""

import re
from collections import Counter

NAMES = ["rock", "paper", "scissors"]
THROW = "(rock|paper|scissors)"
OUTCOMES = ["draw", "win", "loss"]
STEPS = {
    **dict.fromkeys(("repeat", "copied", "copy"), 0),
    **dict.fromkeys(("what beats", "would have won"), 1),
    **dict.fromkeys(("what loses to", "would have lost"), 2),
}
FROM_THE_BOTS_THROW = re.compile("my last|copied my|beat them|would have")
COUNTED = re.compile(r"I expected \w+: (.+) (\d+) (?:times out of (\d+)|of the last (\d+) times)\.")
HUNCH = re.compile(r"I expected \w+(?: on a hunch|\. Just a hunch|, but it was a close call).*")


def outcome(pair):
    return OUTCOMES[(pair[0] - pair[1]) % 3]


def ending(past, yours, mine):
    """So many of the player's last throws, and of the bot's."""
    return [y for y, _ in past[len(past) - yours :]], [m for _, m in past[len(past) - mine :]]


def throw_meant(deed, last_round):
    [step] = [step for phrase, step in STEPS.items() if phrase in deed]
    return (last_round[bool(FROM_THE_BOTS_THROW.search(deed))] + step) % 3


def situation(words, now):
    """How many rounds `words` look back, and a test of whether a game ends in that way."""
    if match := re.match(r"after a (\w+) you", words):
        return 1, lambda past: outcome(past[-1]) == match[1]
    if match := re.match(f"after your {THROW} met my {THROW} you", words):
        return 1, lambda past: tuple(NAMES[t] for t in past[-1]) == match.groups()
    if match := re.match(f"after your {THROW} and then {THROW} you", words):
        return 2, lambda past: tuple(NAMES[y] for y, _ in past[-2:]) == match.groups()
    if match := re.match(f"after (your|my) {THROW} you", words):
        return 1, lambda past: NAMES[past[-1][match[1] == "my"]] == match[2]
    if words.startswith("you had"):
        return int(words != "you had thrown it"), lambda past: True
    yours, mine = (re.search(rf"\b(?:{who}|our) last (\d+)", words) for who in ("your", "my"))
    # The same last throw and result mean the same last throw of the bot's.
    lengths = int(yours[1]), int(mine[1]) if mine else int("and result" in words)
    return max(lengths), lambda past: ending(past, *lengths) == ending(now, *lengths)


def followers(words, now, expected):
    """Each time that the situation came up: 0 if the player did as `words` say, or else 1 or 2."""
    back, fits = situation(words, now)

    def meant(past):
        deed = words.partition("you had ")[2]
        if not any(phrase in deed for phrase in STEPS):
            return expected
        return throw_meant(deed, past[-1])

    assert fits(now)
    assert meant(now) == expected
    pasts = ((now[n - back : n], now[n][0]) for n in range(back, len(now)))
    return [(thrown - meant(past)) % 3 for past, thrown in pasts if fits(past)]


def check_people(words, past, expected):
    """The tendency is about the spot that the player is in, and points at the expected throw."""
    when, people, deed = re.fullmatch(r"(.+), (\d) people in 10 (.+)\.", words).groups()
    assert int(people) >= 4
    thrown = [NAMES[yours] for yours, _ in past[-2:]]
    if past:
        assert when in (
            f"After a {outcome(past[-1])}",
            f"After throwing {thrown[-1]}",
            f"After throwing {' then '.join(thrown)}",
            len(thrown) == 2 and len(set(thrown)) == 1 and f"After throwing {thrown[0]} twice",
        )
    else:
        assert when == "In the first round"
    if named := re.search(THROW, deed):
        assert named[1] == NAMES[expected]
    else:
        assert throw_meant(deed.replace("throw it again", "repeat"), past[-1]) == expected


def check(decision, past):
    """Fails unless the reason is true of `past`. Returns its kind."""
    reason = decision.reason
    assert len(reason) <= 120
    assert not re.search(r"\b1 times|move like|but one|seemed", reason)
    assert all(isinstance(v, int | tuple) for v in reason.wording.values.values())
    assert ("at random" in reason) == (decision.predicted is None)
    if decision.predicted is None:
        return "random"
    expected = decision.predicted.number
    assert re.match(f"I expected {THROW}", reason)[1] == decision.predicted
    assert set(re.findall(f"(?:threw|thrown) {THROW}", reason)) <= {decision.predicted}
    if match := COUNTED.fullmatch(reason.replace(",", "")):
        words, hits, of_all, of_last = match.groups()
        times = followers(words, past, expected)
        counts = Counter(times[-int(of_last) :] if of_last else times)
        assert (counts[0], counts.total()) == (int(hits), int(of_all or of_last))
        assert counts[0] > max(1, counts[1], counts[2])
        return "all" if of_all else "last"
    if match := re.search(r"thrown it (\d+) times in a row", reason):
        *_, before = past[: -int(match[1])]
        assert before[0] != expected
        assert {yours for yours, _ in past[-int(match[1]) :]} == {expected}
        return "streak"
    if "and last time you threw" in reason:
        assert followers(reason.partition(": ")[2], past, expected)[-1] == 0
        return "run"
    if "people in 10" in reason:
        check_people(reason.partition(". ")[2], past, expected)
        return "people"
    if "once before" in reason:
        return "once"
    assert HUNCH.fullmatch(reason)
    assert not re.search(r"\d|\byour?\b", reason, re.IGNORECASE)
    return "hunch"
