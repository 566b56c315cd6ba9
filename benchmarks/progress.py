"""How often players are told that they have changed: `python -m benchmarks.progress --help`."""

import argparse
from collections.abc import Callable, Iterator
from random import Random

from rps import Round, Throw
from rps.rules.history import History
from rps.rules.read.progress import Findings, find_habits
from rps.rules.read.reads import STRETCH_STEP, stretch_of
from rps.rules.read.tells import habits_in
from tests.rps.scripts import dice, loop, repeats_after_a_loss, sometimes, then, up_after_a_loss
from tests.support import registry

Script = Callable[[list[Throw], list[Throw], Random], Throw]

STEADY: dict[str, Script] = {
    "Random": dice,
    "Rock 47% of the time": sometimes(0.2, loop("R")),
    "Repeats after 50% of losses": repeats_after_a_loss(0.5),
    "Repeats after 80% of losses": repeats_after_a_loss(0.8),
    "Moves up after 60% of losses": sometimes(0.4, up_after_a_loss),
    "Keeps to a loop 67% of the time": sometimes(0.5, loop("RRPPSS")),
}
LOOKS = (200, 300, 400, 401, 600)


def games(script: Script, rounds: int, opponent: str, players: int) -> Iterator[History]:
    for seed in range(players):
        rng, bot = Random(seed), registry().create(opponent)
        yours: list[Throw] = []
        mine: list[Throw] = []
        for _ in range(rounds):
            yours.append(script(yours, mine, rng))
            mine.append(bot.choose(rng).throw)
            bot.learn(Round(mine[-1], yours[-1]))
        player, theirs = ("".join(throw.letter for throw in side) for side in (yours, mine))
        yield History(player, theirs, ((opponent, rounds),))


def look(game: History) -> Findings:
    """What a read finds after the last round."""
    return find_habits(game.cut(stretch_of(len(game)) * STRETCH_STEP), habits_in(game))


def false_changes(script: Script, opponent: str, players: int) -> list[float]:
    """The share that is told of any change, at each of LOOKS."""
    played = list(games(script, max(LOOKS), opponent, players))
    return [sum(bool(look(game.cut(0, n)).changes) for game in played) / players for n in LOOKS]


def drops_told(habit_rounds: int, rounds: int, opponent: str, players: int) -> float:
    """Of players who repeat after 80% of losses and then throw at random."""
    script = then(repeats_after_a_loss(0.8), habit_rounds, dice)
    found = map(look, games(script, rounds, opponent, players))
    return sum(any(change.dropped for change in each.changes) for each in found) / players


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opponent", help="a strategy's spec, such as random or adaptive")
    parser.add_argument("players", type=int, help="how many play each script")
    args = parser.parse_args()
    print(f"Told of a change at rounds {LOOKS}, though there is none:")
    for name, script in STEADY.items():
        shares = false_changes(script, args.opponent, args.players)
        print(f"  {name:<32}", *(f"{share:6.1%}" for share in shares))
    for habit_rounds, rounds in (200, 300), (200, 400), (510, 710):
        share = drops_told(habit_rounds, rounds, args.opponent, args.players)
        print(f"A habit of {habit_rounds} rounds is told as dropped at round {rounds}: {share:.1%}")


if __name__ == "__main__":
    main()
