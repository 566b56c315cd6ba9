"""Plays a tournament's games, and settles who forfeits."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from arena.classroom.entries import Entry
from arena.classroom.entry_process import EntryFault, RemoteEntry, stop_entries
from arena.games import LiveGame, total
from arena.parallel import run_all, run_in_order

Pairing = tuple[str, str, int]
"""Two players, and the rounds in a game."""

_GAMES_A_START = 10
_IN_GAME = ", in game "


@dataclass(frozen=True, slots=True)
class Forfeit:
    player: str
    reason: str

    def __str__(self) -> str:
        """Puts the game first, because the fault can run to several lines."""
        fault, in_game, game = self.reason.rpartition(_IN_GAME)
        if not in_game:
            return f"{self.player}: {self.reason}"
        return f"{self.player}{in_game}{game}: {fault}"


@dataclass(frozen=True, slots=True)
class _Meeting:
    """Some games of one pair. Entries get new processes, which no other rival has met."""

    pairing: Pairing
    seed: int
    numbers: range

    def play(self) -> list[int] | Forfeit:
        first, second, _ = self.pairing
        totals: list[int] = []
        try:
            for number in self.numbers:
                totals.append(total(LiveGame(*self.pairing, self.seed, number)))
        except EntryFault as fault:
            rival = second if fault.player == first else first
            game = self.numbers[len(totals)] + 1
            return Forfeit(fault.player, f"{fault.reason}{_IN_GAME}{game} against {rival}")
        finally:
            stop_entries()
        return totals


def play_all(
    pairings: Collection[Pairing], *, games: int, seed: int, workers: int | None
) -> tuple[dict[Pairing, list[int]], list[Forfeit]]:
    """Each game's total for the first player, in the pairings of those who did not forfeit."""
    players = sorted({player for pairing in pairings for player in pairing[:2]})
    entries = [player for player in players if isinstance(player, Entry)]
    loaded = (
        run_all(_try_loading, entries, workers=workers, label="loading", unit="file")
        if entries
        else []
    )
    forfeits = {forfeit.player: forfeit for forfeit in loaded if forfeit}
    totals: dict[Pairing, list[int]] = {pairing: [] for pairing in pairings}

    def counts(meeting: _Meeting) -> bool:
        return forfeits.keys().isdisjoint(meeting.pairing[:2])

    def record(meeting: _Meeting, result: list[int] | Forfeit) -> None:
        if isinstance(result, Forfeit):
            forfeits[result.player] = result
        else:
            totals[meeting.pairing] += result

    meetings = list(filter(counts, _meetings(pairings, players, games, seed)))
    unit = "meeting" if entries else "game"
    run_in_order(
        _Meeting.play, meetings, counts, record, workers=workers, label="tournament", unit=unit
    )
    whole = {pair: found for pair, found in totals.items() if forfeits.keys().isdisjoint(pair[:2])}
    return whole, [forfeits[player] for player in sorted(forfeits)]


def _meetings(
    pairings: Collection[Pairing], players: Sequence[str], games: int, seed: int
) -> list[_Meeting]:
    """Neighbours have no player in common, so an entry that hangs holds up few of them."""
    places = {player: place for place, player in enumerate(players)}
    order = sorted(pairings, key=lambda p: ((places[p[0]] + places[p[1]]) % len(places), p))
    meetings = []
    for pairing in order:
        step = _GAMES_A_START if any(isinstance(player, Entry) for player in pairing) else 1
        meetings += [
            _Meeting(pairing, seed, range(games)[n : n + step]) for n in range(0, games, step)
        ]
    return sorted(meetings, key=lambda meeting: meeting.numbers.start)


def _try_loading(entry: Entry) -> Forfeit | None:
    try:
        RemoteEntry(entry).begin(0)
    except EntryFault as fault:
        return Forfeit(fault.player, fault.reason)
    finally:
        stop_entries()
    return None
