"""How often players are told of a tell: `python -m benchmarks.tells`."""

from random import Random

from rps.rules.history import History
from rps.rules.read.patterns import Pattern
from rps.rules.read.tells import FALSE_TELLS, find_tells, habits_in


def scripted(rng: Random, rounds: int, repeat_after_loss: float = 1 / 3) -> History:
    """A player who is random but for that one chance, against a random bot."""
    player, bot = [], rng.choices(range(3), k=rounds)
    own, lost = 0, False
    for theirs in bot:
        repeat = rng.random() < (repeat_after_loss if lost else 1 / 3)
        own = own if repeat else (own + 1 + rng.getrandbits(1)) % 3
        player.append(own)
        lost = (theirs - own) % 3 == 1
    return History(_letters(player), _letters(bot), (("random", rounds),))


def tells_in(history: History) -> list[Pattern]:
    return find_tells(habits_in(history), history.player)[0]


def false_alarms(rounds: int, players: int) -> float:
    rng = Random(rounds)
    return sum(bool(tells_in(scripted(rng, rounds))) for _ in range(players)) / players


def habits_named(rounds: int, players: int) -> float:
    """The share of random players who are told of a strongest habit, be it a tell or not."""
    rng = Random(rounds)
    games = (scripted(rng, rounds) for _ in range(players))
    return sum(bool(find_tells(habits_in(game), game.player)[1]) for game in games) / players


def detections(players: int) -> float:
    rng = Random(0)
    told = (tells_in(scripted(rng, 200, 0.6)) for _ in range(players))
    habit = "After a loss you repeat your throw"
    return sum(any(str(tell).startswith(habit) for tell in tells) for tells in told) / players


def _letters(numbers: list[int]) -> str:
    return "".join("RPS"[number] for number in numbers)


if __name__ == "__main__":
    print(f"The levels add up to {FALSE_TELLS:.1%}")
    for length in (30, 300, 3000):
        print(f"Random players told of any, at {length} rounds: {false_alarms(length, 5000):.1%}")
    for length in (10, 30, 300):
        print(f"Random players named a habit, at {length} rounds: {habits_named(length, 2000):.1%}")
    print(f"Repeats after 60% of losses, told at round 200: {detections(5000):.1%}")
