"""What only programs written against an earlier release still need.

They reach it through the table in `rps.aliases`. The project's own code does not import it.
"""

import io
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from rps import THROWS, Decision, Outcome, Throw
from rps.errors import Unavailable
from rps.records.export import export_all
from rps.records.kinds import DUEL, KINDS, SERVER, Document, Kind
from rps.records.player import PlayerRecord
from rps.records.server import ServerSettings
from rps.records.store import ANY_REVISION, Store, Stored
from rps.rules.duels import Duel
from rps.rules.habits import Habits
from rps.rules.history import History
from rps.rules.rankings import Standing
from rps.rules.tallies import Tally
from rps.rules.tells import tells
from rps.rules.throws import BY_LETTER
from rps.services.board import Board
from storage import documents
from storage.folder import document_files, tinydb_file
from storage.folder.layout import Layout
from storage.transfer import items

from .text import words

if TYPE_CHECKING:
    import discord
    from PIL.ImageDraw import ImageDraw

    from .chat.ui.screen import Screen


def record_noting(self: PlayerRecord, event: str | None) -> PlayerRecord:
    return self if event is None else replace(self, events=self.events_with(event))


def record_but(self: PlayerRecord, **changes: Any) -> PlayerRecord:
    return replace(self, **changes)


# Stores, from when duels and servers each had methods of their own.


async def load_duel(self: Store, key: int) -> Stored[Duel] | None:
    return await self.load_document(DUEL, key)


async def save_duel(self: Store, key: int, duel: Duel, revision: int | None) -> None:
    await self.save_document(DUEL, key, duel, revision)


async def stored_duels(self: Store, player: int | None = None) -> list[int]:
    return await self.document_keys(DUEL, player)


async def load_server(self: Store, server: int) -> ServerSettings | None:
    stored = await self.load_document(SERVER, server)
    return stored.value if stored else None


async def save_server(self: Store, server: int, settings: ServerSettings) -> None:
    await self.save_document(SERVER, server, settings, ANY_REVISION)


async def stored_servers(self: Store) -> list[int]:
    return await self.document_keys(SERVER)


class MethodsPerKind:
    """The document methods, over a store that has only those six. Other kinds read as empty."""

    _UNKNOWN_REVISION = -2
    """`save_duel` tells none. A save that names this one conflicts, so its caller loads again."""

    def __init__(self, store: Any) -> None:
        self._store = store

    async def load_document(self, kind: Kind[Any], key: int) -> Any:
        if self._keeps(kind, DUEL):
            return await self._store.load_duel(key)
        if self._keeps(kind, SERVER) and (settings := await self._store.load_server(key)):
            return Stored(settings, ANY_REVISION)
        return None

    async def save_document(
        self, kind: Kind[Any], key: int, value: Any, revision: int | None
    ) -> int:
        if self._keeps(kind, DUEL):
            await self._store.save_duel(key, value, revision)
        elif self._keeps(kind, SERVER):
            await self._store.save_server(key, value)
        else:
            raise self._lacks("save_document", kind)
        return self._UNKNOWN_REVISION

    async def document_keys(self, kind: Kind[Any], player: int | None = None) -> Any:
        if self._keeps(kind, DUEL):
            return await self._store.duels(player)
        return await self._store.servers() if self._keeps(kind, SERVER) and player is None else []

    async def delete_document(self, kind: Kind[Any], key: int, revision: int) -> bool:
        if await self.load_document(kind, key):
            raise self._lacks("delete_document", kind)
        return False

    def _keeps(self, kind: Kind[Any], released: Kind[Any]) -> bool:
        # Store's own `load_duel` would lead back here.
        classes = [cls for cls in type(self._store).__mro__ if cls is not Store]
        return kind is released and any(f"load_{kind.name}" in vars(cls) for cls in classes)

    def _lacks(self, method: str, kind: Kind[Any]) -> Unavailable:
        return Unavailable(f"{type(self._store).__name__} needs `{method}` for {kind.plural}")


def duel_path(self: Layout, key: int) -> Path:
    return self.document(DUEL, key)


def duel_keys(self: Layout) -> list[int]:
    return self.document_keys(DUEL)


def duel_pointers(self: Layout, player: int) -> Path:
    return self.pointer_folder(DUEL, player)


def duel_pointer(self: Layout, player: int, key: int, rival: int) -> Path:
    return self.pointer_to(DUEL, key, player, frozenset([player, rival]))


def server_path(self: Layout, server: int) -> Path:
    return self.document(SERVER, server)


def server_keys(self: Layout) -> list[int]:
    return self.document_keys(SERVER)


def save_duel_file(layout: Layout, key: int, duel: Duel, revision: int | None) -> None:
    document_files.write(layout, DUEL, key, duel, revision)


def duel_file_keys(layout: Layout, player: int | None) -> list[int]:
    return document_files.keys_of(layout, DUEL, player)


def delete_duel_files(layout: Layout, player: int) -> bool:
    return document_files.forget(layout, DUEL, player)


def export_player(
    player: int, record: PlayerRecord, history: History, duels: list[Duel]
) -> dict[str, Any]:
    return export_all(player, record, history, {DUEL: duels})


# Leaderboards, from when each was an opponent's and went by a rating.

PROVISIONAL_BELOW = 30
_Z = 1.96
_TOP, _TOP_PROVISIONAL = 10, 3


@dataclass(frozen=True, slots=True)
class Place:
    player: int
    results: Tally
    rating: float
    number: int | None
    """None while provisional."""


@dataclass(frozen=True, slots=True)
class Leaderboard:
    spec: str
    top: list[Place]
    provisional: list[Place]
    ranked_players: int
    own: Place | None


def rating(wins: int, losses: int, draws: int) -> float:
    """The lower end of a 95% interval for the edge, (wins - losses) / rounds.

    Two imagined wins and two losses, as in Agresti and Coull's interval, keep a short perfect run
    from looking certain.
    """
    rounds = wins + losses + draws + 4
    edge = (wins - losses) / rounds
    return edge - _Z * math.sqrt(((wins + losses + 4) / rounds - edge * edge) / rounds)


def leaderboard(spec: str, standings: Iterable[Standing], asker: int) -> Leaderboard:
    rows = sorted((-rating(w, lost, d), player, w, lost, d) for player, w, lost, d in standings)
    top: list[Place] = []
    provisional: list[Place] = []
    own, ranked = None, 0
    for score, player, wins, losses, draws in rows:
        is_ranked = wins + losses + draws >= PROVISIONAL_BELOW
        ranked += is_ranked
        shown, room = (top, _TOP) if is_ranked else (provisional, _TOP_PROVISIONAL)
        if len(shown) < room or player == asker:
            place = Place(player, Tally(wins, losses, draws), -score, ranked if is_ranked else None)
            own = place if player == asker else own
            if len(shown) < room:
                shown.append(place)
    return Leaderboard(spec, top, provisional, ranked, own)


async def server_leaderboard(self: Any, server: int, typed: str | None, asker: int) -> Leaderboard:
    spec = self._opponents.spec(self._opponents.read(typed)) or await self.default(server)
    return leaderboard(spec, await self._store.standings(server, spec), asker)


def leaderboard_screen(board: Leaderboard) -> "Screen":
    from .chat.ui.screen import Screen, mention, plain

    def row(place: Place) -> str:
        score = f"{place.results.wins}-{place.results.losses}-{place.results.draws}"
        return f"{mention(place.player)} **{place.rating:+.2f}** ({score})"

    rows = [f"### Best against {plain(board.spec)}"]
    rows += [f"**{place.number}.** {row(place)}" for place in board.top]
    if not board.top:
        rows.append(f"Nobody here has {PROVISIONAL_BELOW} ranked rounds yet.")
    if board.provisional:
        rows += [
            f"\n**Newcomers** (under {PROVISIONAL_BELOW} rounds)",
            *map(row, board.provisional),
        ]
    if (own := board.own) is None:
        where = "none yet. Play this opponent here to join."
    elif own.number is None:
        to_go = words.count(PROVISIONAL_BELOW - own.results.rounds, "round")
        where = f"not ranked yet, {to_go} to go."
    else:
        where = f"{own.number:,} of {board.ranked_players:,}, rated {own.rating:+.2f}"
    return Screen("\n".join([*rows, f"\n**Your place:** {where}"]))


# Documents, from when a value's type stood for its kind and all had one version.

UNRANKED_AFTER_CHANGE = 0
FORMAT_VERSION = max(kind.version for kind in KINDS)
ITEM_TYPES = {name: kind.type for name, kind in items.kinds().items()}


def _kind_of(cls: type[Any]) -> Kind[Any]:
    known = (kind for kind in (*KINDS, *items.kinds().values()) if kind.type is cls)
    return next(known, Kind(cls.__name__, cls))


def to_document(value: object) -> Document:
    return documents.dump(_kind_of(type(value)), value)


def from_document(document: object, kind: type[Any], where: object) -> Any:
    return documents.parse(_kind_of(kind), document, where)


def load_file(path: Path, kind: type[Any]) -> Stored[Any] | None:
    return tinydb_file.read(path, _kind_of(kind))


def save_file(path: Path, value: object, revision: int | None) -> int:
    return tinydb_file.write(path, _kind_of(type(value)), value, revision)


def without_secrets(value: object) -> Any:
    return _kind_of(type(value)).without_secrets(value)


def continues(later: object, earlier: object) -> bool:
    return _kind_of(type(later)).continues(later, earlier)


# A subclass of `Counting` could word its reasons from pieces, which cannot be translated.


def guess(rng: Random, why: str) -> Decision:
    return Decision(rng.choice(THROWS), reason=f"{why}, so I threw at random.")


def describe_tape(context: str) -> str:
    """A piece of tape that ends with the bot's throw, in words."""
    words = [BY_LETTER[letter] for letter in context]
    pieces = [f"my {words.pop(0)}"] if len(words) % 2 else []
    pieces += [f"your {a} against my {b}" for a, b in zip(words[::2], words[1::2], strict=True)]
    return ", then ".join(pieces) + ","


def counting_situation(self: Any, context: str) -> str:
    """The context in words, to follow "After"."""
    raise NotImplementedError(f"{type(self).__name__} needs a situation() method")


def tape_situation(self: Any, context: str) -> str:
    return describe_tape(context)


def markov_situation(self: Any, context: str) -> str:
    throws = ", ".join(BY_LETTER[letter] for letter in context[: self.n - 1])
    endings = {"+": "a win", "-": "a loss", "=": "a draw"}
    return f"{throws}, ending in {endings[context[-1]]}," if self.outcome else throws


def counting_evidence(self: Any, context: str, expected: Throw) -> str:
    counts = self.followers(context)
    hits = counts[expected.number]
    return (
        f"After {self.situation(context)} you threw {expected} "
        f"{hits} time{'s' * (hits != 1)} out of {sum(counts)}."
    )


def counting_own_reason(self: Any, contexts: list[str], expected: Throw) -> str:
    """In the subclass's words, for the context in which `expected` is furthest ahead."""
    counts = {context: self.followers(context) for context in contexts}
    best = max(counts, key=lambda c: 3 * counts[c][expected.number] - sum(counts[c]))
    tied = len(contexts) == 1 and counts[best].count(max(counts[best])) > 1
    return str(self.evidence(best, expected)) + " That was a tie, which I broke at random." * tied


# Screens, from before Components V2 and the read.

SEQUENCE_KEY = "your throw, mine, yours, mine, yours"
_ENOUGH_TO_JUDGE = 10


def embed_as_text(embed: "discord.Embed") -> str:
    fields = [f"**{field.name}**\n{field.value}" for field in embed.fields]
    footer = embed.footer.text and f"-# {embed.footer.text}"
    rows = [embed.title and f"### {embed.title}", embed.description, *fields, footer]
    return "\n".join(filter(None, rows)) or "-"


def tell_lines(record: PlayerRecord) -> list[str]:
    return [str(tell) for tell in tells(record.habits)] or ["None that chance cannot explain."]


def predictability(record: PlayerRecord) -> str:
    if (missing := _ENOUGH_TO_JUDGE - record.rounds) > 0:
        return f"Too early to say: play {words.count(missing, 'more round')}."
    share = record.habits.guessed / record.rounds
    # The range that holds 95% of random players, so that luck is not read as a habit.
    luck = 1.96 * (2 / 9 / record.rounds) ** 0.5
    random = f"{1 / 3 - luck:.0%} to {1 / 3 + luck:.0%}"
    return f"Your habits gave away {share:.0%} of your throws. For a random player: {random}."


def opponent_of(board: Board) -> str:
    played = board.last.seal.strategy if board.last else board.next_opponent
    return played if played == board.next_opponent else f"{played}, next {board.next_opponent}"


def sequences(record: PlayerRecord) -> str:
    return ", ".join(f"{run} ({n:,})" for run, n in record.habits.most_frequent(5)) or "-"


# The chart of stats, from before the read.


def throws_after(habits: Habits) -> dict[Outcome, list[int]]:
    """How often rock, paper and scissors followed each outcome."""
    counts = {outcome: [0, 0, 0] for outcome in Outcome}
    for run, count in habits.transitions.items():
        last, bot, then = (BY_LETTER[letter] for letter in run)
        counts[last.against(bot)][then.number] += count
    return counts


_WIDTH, _HEIGHT, _MARGIN = 720, 800, 28
_PAPER, _INK, _MUTED, _TRACK, _MARK = "#f7f7f9", "#17181c", "#4e525a", "#d9dbe1", "#3b47c4"
_POINTS = 300
_NUMBERS = bytes.maketrans(b"RPS", bytes([0, 1, 2]))


def draw_chart(habits: Habits, history: History) -> bytes:
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (_WIDTH, _HEIGHT), _PAPER)
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, _WIDTH - 1, _HEIGHT - 1), outline=_TRACK, width=3)
    _draw_lead(pen, history)
    _draw_reactions(pen, habits)
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=2)
    return png.getvalue()


def _draw_lead(pen: "ImageDraw", history: History) -> None:
    import numpy as np

    from .chat.ui.chart import _font, _write

    tape = np.frombuffer(history.tape().encode().translate(_NUMBERS), np.int8)
    payoffs = (tape[0::2] - tape[1::2] + 1) % 3 - 1
    lead = np.concatenate(([0], payoffs.cumsum()))
    rounds, low, high = len(history), int(lead.min()), int(lead.max())
    labels = {value: f"{value:+,}" if value else "0" for value in (0, low, high)}
    left = _MARGIN + 16 + max(pen.textlength(label, _font(30)) for label in labels.values())
    right, top, bottom = _WIDTH - _MARGIN - 8, 100, 330

    def y(value: int) -> float:
        return bottom - (bottom - top) * ((value - low) / (high - low) if high > low else 0.5)

    _write(pen, _MARGIN, 46, "Your wins minus losses", 38, "lm", _INK)
    _write(pen, right + 8, 46, f"{lead[-1]:+,}" if lead[-1] else "level", 38, "rm", _MARK)
    for value, label in labels.items():
        if value == 0 or abs(y(value) - y(0)) > 32:
            shade = _TRACK if value else _MUTED
            pen.line((left, y(value), right, y(value)), shade, 2)
            _write(pen, left - 14, y(value), label, 30, "rm")
    drawn = sorted({rounds * step // _POINTS for step in range(_POINTS + 1)})
    points = [(left + (right - left) * n / rounds, y(int(lead[n]))) for n in drawn]
    pen.line(points, _MARK, 6, joint="curve")
    _write(pen, left, bottom + 36, "start", 30, "lm")
    _write(pen, right + 8, bottom + 36, f"round {rounds:,}", 30, "rm")


def _draw_reactions(pen: "ImageDraw", habits: Habits) -> None:
    from .chat.ui.chart import _write

    first, width, gap = 212, 148, 18
    _write(pen, _MARGIN, 440, "What you throw after a...", 38, "lm", _INK)
    for throw in THROWS:
        _write(pen, first + throw.number * (width + gap), 500, throw, 32, "lm")
    for row, (outcome, counts) in enumerate(throws_after(habits).items()):
        y, total = 548 + 86 * row, sum(counts)
        _write(pen, _MARGIN, y, outcome, 34, "lm", _INK)
        _write(pen, _MARGIN, y + 32, words.count(total, "time"), 26, "lm")
        for column, count in enumerate(counts):
            x = first + column * (width + gap)
            _write(pen, x, y, words.percent(count, total), 34, "lm", _INK)
            pen.rectangle((x, y + 22, x + width, y + 42), _TRACK)
            if count:
                pen.rectangle((x, y + 22, x + width * count / total, y + 42), _MARK)
