"""Counts a sentence of the read as a player would. It shares no code with the bot."""

import re

LETTER = {"rock": "R", "paper": "P", "scissors": "S"}
BEATEN_BY = {"R": "P", "P": "S", "S": "R"}
BEATS = {winner: loser for loser, winner in BEATEN_BY.items()}


def figure_in(text):
    return tuple(map(int, re.search(r"(\d+) (?:times )?out of (\d+)", text).groups()))


def count(sentence, yours, mine):
    """The hits and the chances of what the sentence says, in these throws."""
    claim = sentence.partition(":")[0].replace("After", "after").replace("You ", "you ")
    when, what = (part.strip() for part in claim.split("you ", 1))
    if loop := re.fullmatch("throw (.*) in a loop", what):
        lap = [LETTER[word] for word in loop[1].split(", ")]
        starts = range(len(lap))
        kept = (
            sum(x == lap[(start + n) % len(lap)] for n, x in enumerate(yours)) for start in starts
        )
        return max(kept), len(yours)
    came = [
        yours[n] == wanted
        for n in range(len(yours))
        if _came_up(when, yours[:n], mine[:n]) and (wanted := _throw(what, yours[:n], mine[:n]))
    ]
    return sum(came), len(came)


def _came_up(when, yours, mine):
    results = "".join(
        "d" if y == m else "w" if BEATS[y] == m else "l"
        for y, m in zip(yours[-2:], mine[-2:], strict=True)
    )
    match when.split()[1:]:
        case []:
            return True
        case ["a", outcome]:
            return results.endswith(outcome[0])
        case ["two", "wins" | "losses" as outcome]:
            return results == 2 * outcome[0]
        case ["two", "different", "throws"]:
            return len(set(yours[-2:])) == 2
        case ["the", "same", "throw", "twice"]:
            return yours.endswith(("RR", "PP", "SS"))
        case ["my", throw]:
            return mine.endswith(LETTER[throw])
        case ["your", *words]:
            return yours.endswith("".join(LETTER.get(word, "") for word in words))
    raise ValueError(when)


def _throw(what, yours, mine):
    """The throw that the words name, or nothing if it is too early for them to name one."""
    last = mine[-1:] if "my last throw" in what else yours[-1:]
    match what.removeprefix("rarely ").split():
        case ["favour" | "avoid" | "throw", throw]:
            return LETTER[throw]
        case ["repeat" | "copy", *_] | ["make", "it", "three"]:
            return last
        case [*_, "threw", rounds, "rounds", "before"]:
            return yours[-int(rounds)] if len(yours) >= int(rounds) else None
        case ["go", "back", "to", "the", "first"]:
            return yours[-2]
        case ["pick", "the", "third"]:
            return (set("RPS") - set(yours[-2:])).pop()
    return {"beats": BEATEN_BY, "loses": BEATS}[re.search(r"what (\w+)", what)[1]].get(last)
