"""What the strategies that count runs of letters have in common."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from typing import Any

from rps import THROWS, Decision, Round, Strategy, Throw
from rps.rules.sentences import Template, say
from rps.rules.throws import BY_LETTER
from strategies import citing
from strategies.citing import Count, Values

MIN_N, MAX_N = 2, 12
_MISLED_AT = 10
"""The player's lead at which inherited counts are dropped."""

Words = tuple[Template, Values]
"""The sentence for a count in one context, and the values that describe the context."""

_TOO_FEW_ROUNDS = say("We had played too few rounds, so I threw at random.")
NEVER_SEEN = say("I had not seen this situation before, so I threw at random.")
_SEEN_ONCE = Template(
    "I expected {expected}: this situation had come up once before, and you threw {expected} then."
)
_AFTER_ROUNDS = Template(
    "I expected {expected}: when our last {length} rounds came up before, "
    "you threw {expected} next {hits} times out of {seen}."
)
_AFTER_UNEVEN_RUN = Template(
    "I expected {expected}: when my last {my_length} throws and your last {your_length} "
    "had come up, you threw it next {hits} times out of {seen}."
)


class Counting(Strategy):
    """Counts which throw followed each context, and beats the most frequent."""

    quick = True

    _words: Callable[[str], Words]
    """Describes a context, for the reason."""

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        self.tape = ""
        """The last letters of the game, as many as a context needs."""
        self._own_counts: dict[str, int] | None = None
        """`counts` without the inherited rounds, for as long as it holds any."""
        self._players_lead = 0

    def count(self, context: str, throw: Throw) -> None:
        run = context + throw.letter
        self.counts[run] = self.counts.get(run, 0) + 1
        if self._own_counts is not None:
            self._own_counts[run] = self._own_counts.get(run, 0) + 1

    def learn_inherited(self, played: Round, /) -> None:
        self._own_counts = None
        self.learn(played)
        self._own_counts = {}

    def _drop_inherited_if_misled(self, played: Round) -> None:
        """Counts never fade, so a false habit would pay a win for each time that it was shown."""
        if self._own_counts is not None:
            self._players_lead += played.opponent.against(played.own).payoff
            if self._players_lead >= _MISLED_AT:
                self.counts, self._own_counts = self._own_counts, None

    def followers(self, context: str) -> list[int]:
        """How often rock, paper and scissors followed `context`."""
        get = self.counts.get
        return [get(context + "R", 0), get(context + "P", 0), get(context + "S", 0)]

    def beat_most_frequent(self, context: str | None, rng: Random) -> Decision:
        """`context` is None while the game is too short to have one."""
        if context is None:
            return Decision(rng.choice(THROWS), reason=_TOO_FEW_ROUNDS)
        counts = self.followers(context)
        if not any(counts):
            return Decision(rng.choice(THROWS), reason=NEVER_SEEN)
        expected = likeliest(counts, rng)
        reason = self._reason([context], expected)
        return Decision(expected.counter, expected, reason, shares(counts))

    def _reason(self, contexts: list[str], expected: Throw) -> str:
        """Cites the simplest context in which `expected` leads. They come shortest first."""
        number, leading, seen_once = expected.number, [], False
        for context in contexts:
            others = self.followers(context)
            hits = others.pop(number)
            if hits > max(1, *others):
                leading.append(Count(hits, hits + sum(others), *self._words(context)))
            elif hits > max(others):
                seen_once = True
        if leading:
            return citing.simplest(leading).cite(expected)
        return citing.naming(_SEEN_ONCE if seen_once else citing.CLOSE_CALL, expected)

    def snapshot(self) -> Any:
        state: dict[str, Any] = {"counts": dict(self.counts), "tape": self.tape}
        if self._own_counts is not None:
            state |= {"own_counts": dict(self._own_counts), "players_lead": self._players_lead}
        return state

    def restore(self, state: Any) -> None:
        self.counts, self.tape = dict(state["counts"]), str(state["tape"])
        if "own_counts" in state:
            self._own_counts = dict(state["own_counts"])
            self._players_lead = int(state["players_lead"])


def checked_length(n: int) -> int:
    if not MIN_N <= n <= MAX_N:
        raise ValueError(f"n must be from {MIN_N} to {MAX_N}, not {n}")
    return n


def likeliest(weights: Sequence[float], rng: Random) -> Throw:
    best = max(weights)
    return rng.choice([THROWS[number] for number in range(3) if weights[number] == best])


def shares(weights: Sequence[float]) -> dict[Throw, float]:
    total = sum(weights)
    rock, paper, scissors = weights
    return {THROWS[0]: rock / total, THROWS[1]: paper / total, THROWS[2]: scissors / total}


@lru_cache(maxsize=1024)
def tape_words(context: str) -> Words:
    """For a piece of tape that ends with the bot's throw."""
    rounds, odd = divmod(len(context), 2)
    if len(context) == 1:
        return citing.AFTER_MY_THROW, (("mine", BY_LETTER[context]),)
    if len(context) == 2:
        return citing.AFTER_A_ROUND, (
            ("yours", BY_LETTER[context[0]]),
            ("mine", BY_LETTER[context[1]]),
        )
    # Longer ones are too long to spell out on a phone.
    if odd:
        return _AFTER_UNEVEN_RUN, (("my_length", rounds + 1), ("your_length", rounds))
    return _AFTER_ROUNDS, (("length", rounds),)
