"""A party's throw against random groups of recorded people: `python -m benchmarks.party_replay`."""

import argparse
from collections.abc import Sequence
from random import Random
from statistics import fmean

from arena.intervals import estimate
from arena.logs.recordings import Recording, read_recordings
from arena.tables import with_margin
from benchmarks.rig import report
from rps.services.party_bot import PartyBot
from strategies.registry import Registry

_ROUNDS = 15
_TARGET_SIZE, _TARGET_EDGE = 5, 0.09


def edge(group: Sequence[Recording], bot: PartyBot) -> float:
    """The mean score of the room's throw from the second round on. Nobody drops out.

    Each person's forecast learns the pair that was recorded, since that is what they reacted to.
    """
    games, scores = [person.rounds() for person in group], []
    for number in range(_ROUNDS):
        if number:
            throw = bot.choose(range(len(group))).seal.throw
            scores += [throw.against(game[number].opponent).payoff for game in games]
        for player, game in enumerate(games):
            bot.learn(game[number].own, {player: game[number].opponent})
    return fmean(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="recordings, such as a CSV with a row for each person")
    parser.add_argument("--size", type=int, default=_TARGET_SIZE, help="of a group; default: 5")
    parser.add_argument("--groups", type=int, default=2000, help="default: 2000")
    args = parser.parse_args()
    people = [person for person in read_recordings([args.file]) if len(person) >= _ROUNDS]
    if len(people) < args.size:
        parser.error(f"a group needs {args.size} people with {_ROUNDS} rounds or more")
    rng, catalog = Random(0), Registry()
    edges = [
        edge(rng.sample(people, args.size), PartyBot(catalog, rng)) for _ in range(args.groups)
    ]
    met = fmean(edges) >= _TARGET_EDGE if args.size == _TARGET_SIZE else None
    measure = f"Edge over rounds 2 to {_ROUNDS}, in groups of {args.size} from {len(people)} people"
    report(measure, with_margin(estimate(edges), ".3f"), f"at least {_TARGET_EDGE}", met)


if __name__ == "__main__":
    main()
