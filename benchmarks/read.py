"""Who is shown readable, and where the bands lie: `python -m benchmarks.read --help`."""

import argparse
import math
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

from arena.logs.recordings import Recording, read_recordings
from benchmarks.held_out import weights_without
from benchmarks.tells import scripted, tells_in
from rps import Strategy, Throw
from rps.records.player import NEW_PLAYER
from rps.rules.history import History
from rps.rules.read.readability import Bettor, counts_give_away, stretch_level
from rps.rules.read.reads import STRETCH_STEP, Band, band_of, stretch_of
from rps.services.read_service import bet_on
from strategies.adaptive.strategy import Adaptive


@dataclass(frozen=True, slots=True)
class Look:
    readable: bool
    log_loss: float
    """Summed over the stretch."""


def looks(history: History, forecaster: Callable[[], Strategy] = Adaptive) -> Iterator[Look]:
    """What a read would say after each round, without starting again for each."""
    habits, tape, stretch = NEW_PLAYER.habits, history.tape(), None
    given_away_at = 0
    for done, letter in enumerate(history.player):
        if stretch != stretch_of(done + 1):
            stretch = stretch_of(done + 1)
            bettor = Bettor(stretch_level(stretch))
            bets = bet_on(history.cut(stretch * STRETCH_STEP), forecaster(), bettor)
            for _ in range(stretch * STRETCH_STEP, done):
                next(bets)
        next(bets)
        habits = habits.add(tape[max(0, 2 * done - 4) : 2 * done], Throw.parse(letter))
        if counts_give_away(habits):
            given_away_at = done + 1
        yield Look(bettor.has_won or given_away_at > stretch * STRETCH_STEP + 1, bettor.log_loss)


def report_people(people: list[Recording], forecasters: list[Callable[[], Strategy]]) -> None:
    histories = [History(p.human, p.opponent, (("", len(p)),)) for p in people]
    games = [list(looks(*game)) for game in zip(histories, forecasters, strict=False)]
    print("Round  People  Readable  By the plain product  With a tell  Thirds of the mean log loss")
    for rounds in (20, 30, 50, 100, 200, 290):
        played = [game[:rounds] for game in games if len(game) >= rounds]
        if len(played) < 2:
            break
        readable = statistics.mean(game[-1].readable for game in played)
        plain = statistics.mean(map(_plain_product_passes, played))
        told = statistics.mean(
            bool(tells_in(history.cut(0, rounds)))
            for history in histories
            if len(history) >= rounds
        )
        easy, hard = statistics.quantiles((game[-1].log_loss / rounds for game in played), n=3)
        shares = f"{readable:9.1%} {plain:21.1%} {told:12.1%}"
        print(f"{rounds:5} {len(played):7} {shares}  {easy:.3f}, {hard:.3f}")
    print(f"Readable, and later not: {sum(map(_flips_back, games))} of {len(games)}")


def report_random(players: int, rounds: int) -> None:
    rng, ever, bands = Random(rounds), 0, Counter[Band | None]()
    for _ in range(players):
        game = list(looks(scripted(rng, rounds)))
        ever += any(look.readable for look in game)
        stretch = rounds - stretch_of(rounds) * STRETCH_STEP
        bands[band_of(game[-1].log_loss, stretch, readable=game[-1].readable)] += 1
    print(
        f"Of {players:,} random players who look after each of {rounds:,} rounds, "
        f"{ever / players:.1%} are ever readable and {bands[Band.EASY] / players:.1%} end as easy"
    )


def _plain_product_passes(game: list[Look]) -> bool:
    """The textbook test, to compare with: three times each forecast, multiplied, ever passes 20."""
    return any(n * math.log(3) - look.log_loss >= math.log(20) for n, look in enumerate(game, 1))


def _flips_back(game: list[Look]) -> bool:
    verdicts = [look.readable for look in game]
    return verdicts != sorted(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="recordings: the first is read, all are fitted on")
    parser.add_argument("--held-out", action="store_true", help="read each with weights of others")
    parser.add_argument("--random", nargs=2, type=int, metavar=("PLAYERS", "ROUNDS"))
    args = parser.parse_args()
    if not (args.files or args.random):
        parser.error("give a file of recordings, or --random")
    if args.files:
        people = read_recordings(args.files[:1])
        forecasters: list[Callable[[], Strategy]] = [Adaptive] * len(people)
        if args.held_out:
            fitted = weights_without(read_recordings(args.files))
            forecasters = [partial(Adaptive.using, weights) for weights in fitted]
        report_people(people, forecasters)
    if args.random:
        report_random(*args.random)


if __name__ == "__main__":
    main()
