"""How a cell of a log spells its throws."""

import re
from collections.abc import Iterable, Sequence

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
