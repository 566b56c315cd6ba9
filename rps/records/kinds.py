"""The table of stored kinds. Both stores, and all that copies, checks or deletes, work from it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Generic, TypeVar

from rps.records.awards import Awards, award_scores, export_awards
from rps.records.crowd import Newcomer, StoredCrowd
from rps.records.deletion import Deletion
from rps.records.duels import duel_continues, duel_scores, export_duels
from rps.records.player import PlayerRecord, SavedState
from rps.records.puzzles import PuzzleRecord, export_puzzles, puzzle_scores
from rps.records.server import CountingStart, MemberProfile, ServerSettings, resume_posts
from rps.rules.duels import Duel
from rps.rules.history import History
from rps.rules.pings import Pings
from rps.rules.scores import Score, summed

T = TypeVar("T")
Document = dict[str, Any]
Upgrade = Callable[[Document], Document]


def _nobody(key: int, value: object) -> Collection[int]:
    return ()


@dataclass(frozen=True, eq=False)
class Kind(Generic[T]):
    """One kind of document. Each document has a key, a number from 0 to 2**63 - 1."""

    name: str
    """A lower-case noun. With an `s` it names the kind's folder and its table."""
    type: type[T]
    """A dataclass. If it has a `validate` method, a ValueError from that means damage."""
    upgrades: tuple[Upgrade, ...] = ()
    """The first turns a JSON document of version 1 into version 2, and so on."""
    players: Callable[[int, T], Collection[int]] = _nobody
    """Whom a document concerns. It is in their exports, and goes when any of them is forgotten."""
    export: Callable[[int, list[T]], Any] | None = None
    """What a player may see of their documents, which come in the order of their keys, as JSON."""
    export_key: str = ""
    """Where that goes in the export, if not under the plural."""
    without_secrets: Callable[[T], T] = lambda value: value
    """What a backup keeps. A secret may have been revealed by the time it is restored."""
    continues: Callable[[T, T], bool] = lambda later, earlier: False
    """Whether play could have turned the second into the first, so `migrate` may replace it."""
    standalone: bool = True
    """False for a player's record and its attachments, which have their own methods in a store."""
    scores: Callable[[int, T], Iterable[Score]] | None = None
    """What a standalone document adds to boards, for players whom it concerns. Stores index it.

    To change it, raise the version, and add a PostgreSQL migration that drops `<name>_scores`.
    """
    derived: bool = False
    """True if the bot makes it by itself, so that having one never stands in a restore's way.

    Of any two copies, one must continue the other. That one is kept, except by `restore --replace`.
    """

    def __post_init__(self) -> None:
        if self.players is not _nobody and self.export is None:
            raise ValueError(f"the kind {self.name} concerns players, so it needs an export")

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    @property
    def plural(self) -> str:
        return f"{self.name}s"

    def rows(self, key: int, value: T) -> list[Score]:
        """The document's scores, with one row for each board and player."""
        return summed(self.scores(key, value)) if self.scores else []


def only_gained_defaults(document: Document) -> Document:
    """The upgrade for new fields with defaults. The version rises so that older code keeps off."""
    return document


PLAYER = Kind(
    "player",
    PlayerRecord,
    upgrades=(
        only_gained_defaults,  # a seal's wording, from which its reason is translated
        only_gained_defaults,  # sealed_for and attendance
    ),
    without_secrets=lambda record: replace(record, pending=None),
    continues=lambda later, earlier: later.saves > earlier.saves,
    standalone=False,
)
OLD_ROUNDS = Kind("history_part", History, standalone=False)
LEARNED = Kind("learned", SavedState, upgrades=(only_gained_defaults,), standalone=False)
DUEL = Kind(
    "duel",
    Duel,
    upgrades=(
        only_gained_defaults,  # names, language and rematch
        only_gained_defaults,  # picked_at and won_by_expiry
        only_gained_defaults,  # abandoned and channel
    ),
    players=lambda key, duel: [player for player in duel.players if player is not None],
    export=export_duels,
    without_secrets=lambda duel: replace(duel, picks=(None, None)),
    continues=duel_continues,
    scores=duel_scores,
)
PINGS = Kind(
    "ping",
    Pings,
    upgrades=(only_gained_defaults,),  # muted and chosen_at
    players=lambda player, pings: (player,),
    export=lambda player, found: [at for pings in found for at, _ in pings.sent],
    export_key="duel_pings",
    continues=lambda later, earlier: (
        (later.chosen_at, later.sent[-1:]) > (earlier.chosen_at, earlier.sent[-1:])
    ),
)
SERVER = Kind(
    "server",
    ServerSettings,
    upgrades=(
        only_gained_defaults,  # the morning post's channel and posted_day
        resume_posts,
    ),
    # The week's result may have gone out by the time it is restored.
    without_secrets=lambda settings: replace(settings, announced_day=None),
    continues=lambda later, earlier: later.changed_at > earlier.changed_at,
)
PROFILE = Kind(
    "profile",
    MemberProfile,
    players=lambda player, profile: (player,),
    export=lambda player, profiles: [asdict(profile) for profile in profiles],
    continues=lambda later, earlier: later.changed_at > earlier.changed_at,
)
COUNTING_START = Kind(
    "start", CountingStart, continues=lambda later, earlier: later.day <= earlier.day, derived=True
)
AWARDS = Kind(
    "award",
    Awards,
    players=lambda player, awards: (player,),
    export=export_awards,
    continues=lambda later, earlier: later.changed_at > earlier.changed_at,
    scores=award_scores,
)
PUZZLE = Kind(
    "puzzle",
    PuzzleRecord,
    upgrades=(
        only_gained_defaults,  # dropped_dailies, first_event; a puzzle's opened_at and run_ends_at
        only_gained_defaults,  # a puzzle's later_rules, earlier_hints and gave_up
    ),
    players=lambda player, record: (player,),
    export=export_puzzles,
    without_secrets=PuzzleRecord.without_seals,
    continues=PuzzleRecord.continues,
    scores=puzzle_scores,
)
CROWD = Kind(
    "crowd",
    StoredCrowd,
    continues=lambda later, earlier: later.crowd.rounds >= earlier.crowd.rounds,
    derived=True,
)
NEWCOMER = Kind(
    "newcomer",
    Newcomer,
    players=lambda player, newcomer: (player,),
    export=lambda player, newcomers: [asdict(newcomer) for newcomer in newcomers],
    export_key="waiting_for_the_crowd",
    continues=lambda later, earlier: (
        (later.crowd_saved_at, len(later.moves)) >= (earlier.crowd_saved_at, len(earlier.moves))
    ),
    derived=True,
)
DELETION = Kind(
    "deletion", Deletion, continues=lambda later, earlier: later.at >= earlier.at, derived=True
)

KINDS: list[Kind[Any]] = [
    PLAYER,
    OLD_ROUNDS,
    LEARNED,
    DUEL,
    SERVER,
    PROFILE,
    COUNTING_START,
    AWARDS,
    PINGS,
    PUZZLE,
    CROWD,
    NEWCOMER,
    DELETION,
]
RETIRED_KINDS = ("sweep", "secret")
"""Earlier releases stored these. They hold nothing of a player's, and are dropped when met."""


def standalone_kinds() -> list[Kind[Any]]:
    return [kind for kind in KINDS if kind.standalone]


def scored_kinds() -> list[Kind[Any]]:
    return [kind for kind in standalone_kinds() if kind.scores]
