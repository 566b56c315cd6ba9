"""Measures `adaptive`'s reasons on recorded people, and the figures that they quote.

    python -m benchmarks.reasons shares FILE...    what the reasons are like
    python -m benchmarks.reasons people FILE       the table in `strategies.adaptive.people`

The shipped figures are from `vs_learning_bots.csv`: games recorded by Erik Brockbank and Edward Vul
(2024), Cognitive Psychology 151, 101654 (CC0).
"""

import argparse
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random

from arena.logs.recordings import Recording, read_recordings
from strategies import create
from strategies.adaptive.people import STEPS

LEAST_SHARE = 0.36
"""Below this, "4 people in 10" would make too much of what is nearly one in three."""


def reasons(people: list[Recording], rounds: int) -> Iterator[str]:
    for seed, person in enumerate(people):
        strategy, rng = create("adaptive"), Random(seed)
        for played in person.rounds()[:rounds]:
            yield strategy.choose(rng).reason
            strategy.learn(played)


def print_shares(path: str, rounds: int) -> None:
    """Lines that differ only in the throw that they name count as one."""
    said = list(reasons(read_recordings([path]), rounds))
    figureless = Counter(
        re.sub("rock|paper|scissors", "X", line) for line in said if not re.search(r"\d", line)
    )
    print(f"{path}: {len(said):,} reasons, the longest of {max(map(len, said))} characters")
    print(f"  {1 - figureless.total() / len(said):6.1%}  carry a figure")
    print(f"  {sum('people in 10' in line for line in said) / len(said):6.1%}  cite people")
    for line, times in figureless.most_common():
        print(f"  {times / len(said):6.1%}  {line}")


def moves(person: Recording) -> Iterator[tuple[str, str]]:
    """Each throw in each of its situations, as `strategies.adaptive.people` spells them."""
    throws, rounds = person.human, person.rounds()
    yield "start", throws[0]
    for n in range(1, len(rounds)):
        last = rounds[n - 1]
        step = (rounds[n].opponent.number - last.opponent.number) % 3
        yield last.opponent.against(last.own).value, STEPS[step]
        yield throws[n - 1], throws[n]
        if n > 1:
            yield throws[n - 2 : n], throws[n]


def tendencies(people: list[Recording]) -> dict[tuple[str, str], float]:
    """The share of each move that is above chance in its situation, by its 95% interval.

    One person's throws are not independent, so the interval takes people as its samples.
    """
    counts: dict[str, dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for number, person in enumerate(people):
        for situation, move in moves(person):
            counts[situation][number][move] += 1
    found = {}
    for situation, by_person in counts.items():
        together = sum(by_person.values(), Counter())
        seen = together.total()
        for move, hits in together.items():
            share = hits / seen
            error = math.hypot(*(c[move] - share * c.total() for c in by_person.values())) / seen
            if round(share, 2) >= LEAST_SHARE and share - 1.96 * error > 1 / 3:
                found[situation, move] = share
    return found


def print_people(path: str) -> None:
    for (situation, move), share in sorted(tendencies(read_recordings([path])).items()):
        print(f'    ("{situation}", "{move}"): {share:.3f},')


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=("shares", "people"))
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--rounds", type=int, default=50, help="of each person, for `shares`")
    arguments = parser.parse_args()
    for file in arguments.files:
        if arguments.what == "shares":
            print_shares(file, arguments.rounds)
        else:
            print_people(file)
