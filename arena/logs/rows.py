"""Reads the rows of a CSV log, whatever it calls its columns and its throws."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError

_HEADER_WITHIN = 100
_DELIMITERS = ",;\t|"
_SAME_COLUMN = "--human, --opponent and --player must name different columns"
_ROUND_COLUMN = re.compile(r"(game_)?(round|trial|period|turn)(_?(id|index|no|num|number))?")
_WORDS = {
    "R": ("r", "rock", "stone", "✊", "👊", "🪨"),
    "P": ("p", "paper", "✋", "🖐", "📄"),
    "S": ("s", "scissors", "scissor", "✌", "✂"),
}
_USUAL = {word: letter for letter, words in _WORDS.items() for word in words}
_MISSED = ("", "-", "--", "?", "na", "n/a", "#n/a", "nan", "none", "null", "missed", "timeout")
_LETTERS = re.compile("[RPS]+")
_BETWEEN = re.compile(r"""[\s,;|\[\]'"]+""")
_EMOJI_STYLE = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")
_LONGEST_WORD = 12


class Misspelt(ValueError):
    def __init__(self, position: int, text: str) -> None:
        self.position, self.text = position, text


def plain(text: str) -> str:
    """Without what does not tell spellings apart. A column of numbers with gaps is saved as 1.0."""
    return re.sub(r"(?<=\d)[.,]0+$", "", _EMOJI_STYLE.sub("", text).strip().casefold())


class Spellings:
    """`throws` are a log's own for rock, paper and scissors; `missed`, its marks for no throw."""

    def __init__(self, throws: Sequence[str] = (), missed: Iterable[str] = ()) -> None:
        own = dict(zip(map(plain, throws), "RPS", strict=False))
        # Where S is Stein, no other English letter can be trusted either.
        self._english = all(_USUAL.get(word, letter) == letter for word, letter in own.items())
        self._missed = {*_MISSED, *map(plain, missed)} - own.keys()
        self._known = (_USUAL if self._english else {}) | own

    def read(self, cell: str) -> str:
        """R, P or S for each throw, and nothing for a missed round. Raises Misspelt."""
        joined = "".join(cell.split()).upper()
        if self._english and _LETTERS.fullmatch(joined):
            return joined
        whole = plain(cell)
        if whole in self._missed:
            return ""
        if whole in self._known:
            return self._known[whole]
        letters: list[str] = []
        for word in filter(None, _BETWEEN.split(cell)):
            if plain(word) in self._known:
                letters.append(self._known[plain(word)])
                continue
            run = [self._known.get(sign, "") for sign in _EMOJI_STYLE.sub("", word).casefold()]
            if not all(run):
                meant_as_run = len(word) > _LONGEST_WORD or (
                    word == word.upper() and 2 * sum(map(bool, run)) >= len(run)
                )
                at = run.index("") if meant_as_run else 0
                raise Misspelt(len(letters) + at + 1, word[at : at + 1] if meant_as_run else word)
            letters += run
        return "".join(letters)

    def is_throw(self, cell: str) -> bool:
        try:
            return bool(self.read(cell))
        except Misspelt:
            return False


@dataclass(frozen=True, slots=True)
class LogFormat:
    """What the flags say about a log."""

    human: str = "human"
    opponent: str = "opponent"
    player: str | None = None
    """A column, or several with commas. None takes one called player, if any. Empty takes none."""
    throws: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()
    layout: str | None = None
    """`games` or `rounds`: what a row holds. None goes by the rows."""


class Row(NamedTuple):
    line: int
    player: str
    human: str
    opponent: str
    opponent_rule: str
    round: str
    """The log's own number for it, if it has one."""
    mark: tuple[str, str] | None
    """The column and the text of a cell that says that there was no throw."""

    @property
    def size(self) -> int:
        return max(len(self.human), len(self.opponent))


class Log:
    """The header of a file, and then its rows. Raises ArenaError."""

    def __init__(self, path: Path, text: str, form: LogFormat) -> None:
        csv.field_size_limit(max(len(text), csv.field_size_limit()))  # a cell may hold a game
        self.path = path
        self.sides = _column(form.human), _column(form.opponent)
        if self.sides[0] == self.sides[1]:
            raise ArenaError(_SAME_COLUMN)
        self._spellings = Spellings(form.throws, form.missed)
        self._read_cell = lru_cache(64)(self._spellings.read)
        # A StringIO would take four bytes a character.
        self._lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
        self._header_line, self._delimiter, self.header = self._find_header()
        self.player = self._player_columns(form.player)
        """The columns that together say who played. There may be none."""
        for name in (*self.sides, *self.player):
            if name not in self.header:
                raise ArenaError(
                    f"{self.place(self._header_line)}: no column is called {name}; "
                    f"give --player one of {_listed(self.other_columns())}"
                )
            if self.header.count(name) > 1:
                raise ArenaError(
                    f"{self.place(self._header_line)}: two columns are called {name}; rename one"
                )

    def _player_columns(self, given: str | None) -> list[str]:
        if given is None:
            return ["player"] if "player" in self.other_columns() else []
        names = [given] if _column(given) in self.header else given.split(",")
        columns = list(dict.fromkeys(filter(None, map(_column, names))))
        if set(columns) & set(self.sides):
            raise ArenaError(_SAME_COLUMN)
        return columns

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def other_columns(self) -> list[str]:
        return [name for name in self.header if name and name not in self.sides]

    def rows(self) -> Iterator[Row]:
        reader = csv.reader(self._lines, delimiter=self._delimiter, skipinitialspace=True)
        counter = next(filter(_ROUND_COLUMN.fullmatch, self.header), None)
        line = self._header_line + 1
        try:
            for cells in reader:
                # Files that were joined end to end repeat their header.
                if "".join(cells).strip() and not set(self.sides) <= set(map(_column, cells)):
                    if any(self._holds_later_rows(cell) for cell in cells if "\n" in cell):
                        raise ArenaError(
                            f"{self.place(line)}: a quote is not closed; close or remove it"
                        )
                    yield self._row(line, dict(zip(self.header, cells, strict=False)), counter)
                line = self._header_line + reader.line_num + 1
        except csv.Error as error:
            raise ArenaError(f"{self.place(line)}: {error}; save the file as CSV again") from error

    def _row(self, line: int, cells: dict[str, str], counter: str | None) -> Row:
        throws, mark = [], None
        for name in self.sides:
            cell = cells.get(name, "")
            try:
                throws.append(self._read_cell(cell))
            except Misspelt as wrong:
                raise ArenaError(
                    f"{self.place(line)}: throw {wrong.position} of {name} is "
                    f"{wrong.text[:20]!r}; {_spelling_fix(wrong.text)}"
                ) from None
            if not throws[-1] and cell.strip():
                mark = name, cell.strip()
        player = _person([cells.get(name, "").strip() for name in self.player])
        rule, number = cells.get("opponent_rule", ""), cells.get(counter, "") if counter else ""
        return Row(line, player, throws[0], throws[1], rule.strip(), number.strip(), mark)

    def _holds_later_rows(self, cell: str) -> bool:
        """A note may span lines; a game may not."""
        between = self._delimiter
        letters = rf'\n.*(?<![^\n{between}])[ "]*[RPS]+[ "]*[{between}][ "]*[RPS]+\b'
        if re.search(letters, cell, re.IGNORECASE):
            return True
        later = (line.replace('"', "").split(between) for line in cell.split("\n")[1:])
        return any(
            all(self._spellings.is_throw(cells[self.header.index(name)]) for name in self.sides)
            for cells in later
            if len(cells) >= len(self.header)
        )

    def _find_header(self) -> tuple[int, str, list[str]]:
        """Reads past titles and `sep=` lines. Gives the header's line, delimiter and columns."""
        seen = []
        for number, line in enumerate(islice(self._lines, _HEADER_WITHIN), 1):
            seen.append(line[:10_000])
            for delimiter in _DELIMITERS:
                header = [_column(cell) for cell in _cells(line, delimiter)]
                if set(self.sides) <= set(header):
                    return number, delimiter, header
        raise ArenaError(
            f"{self.path} has no header with the columns {' and '.join(self.sides)}; "
            + self._header_fix(seen)
        )

    def _header_fix(self, lines: list[str]) -> str:
        """Which column is the person's is never guessed: the edge would just come out wrong."""
        if "\0" in "".join(lines):
            return "it does not read as text, so save it again as UTF-8"
        tables = ([_cells(line, delimiter) for line in lines] for delimiter in _DELIMITERS)
        table = max(tables, key=lambda rows: sum(map(len, rows)))
        filled = [sum(bool(cell.strip()) for cell in cells) for cells in table]
        widest = max(filled, default=0)
        top = next((n for n, count in enumerate(filled) if count > max(1, widest / 2)), None)
        if top is None or sum(map(self._spellings.is_throw, table[top])) > 1:
            return "start it with the line player,human,opponent, or one that fits its columns"
        names = [name for name in map(_column, table[top]) if name]
        return (
            f"line {top + 1} has {_listed(names)}. Name the person's throws with --human, "
            "the other side's with --opponent, and who played with --player"
        )


def _person(parts: list[str]) -> str:
    """One name for the cells that say who played, which no other cells give. Empty if one is."""
    if len(parts) == 1:
        return parts[0]
    return " / ".join(part.replace("/", "//") for part in parts) if all(parts) else ""


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))


@lru_cache(256)
def _column(cell: str) -> str:
    return "_".join(cell[:100].strip("\ufeff").lower().split())


def _listed(names: list[str]) -> str:
    return ", ".join(names[:30]) + (", ..." if len(names) > 30 else "") or "its columns"


def _spelling_fix(text: str) -> str:
    if re.fullmatch(r"[-+.\d]+", text):
        return (
            "logs number the throws differently, so give those for rock, paper and scissors, "
            "as in --throws 1,2,3, and one for no throw, as in --missed 0"
        )
    return (
        "write R, P, S, rock, paper or scissors, or give the log's own words for those "
        "with --throws A,B,C, and one for no throw with --missed WORD"
    )
