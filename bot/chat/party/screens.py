"""What a party's message shows.

The buttons stay put: what is under them never changes in height, and from the second round on,
neither does what is above them.
"""

from collections import Counter
from collections.abc import Mapping

from discord import ButtonStyle

from rps import THROWS, Throw
from rps.rules.party import LAST_ROUND, LIVES, Cause, Party, PartyRound

from ...text.language import counted, phrase
from ..board import seal_line, throw_buttons
from ..ui.names import shown_name, width
from ..ui.screen import NEUTRAL, NEW_TEXT, SIGNS, Button, Screen, paragraphs

START_ID = "rps:party:new"
PROOF_ID = "rps:party:proof"

_PICKED, _WAITING, _OUT, _WINNER = "\u2705", "\u23f3", "\U0001f480", "\U0001f3c6"
_LIFE, _JUST_LOST, _LOST = "\u2764\ufe0f", "\U0001f494", "\U0001f5a4"
_NO_PICK, _NOT_IN = "\U0001f4a4", "\u2796"
# More players than this stand two to a line, in small print. Widths are in units of `width`.
_MOST_IN_ONE_COLUMN = 12
_NAME_IN_ONE_COLUMN, _NAME_IN_TWO = 9.0, 4.9
_ROWS_IN_A_TEXT = 10
_NAMES_IN_A_LINE = 9.5
_LETTERS_IN_TWO = 14  # so that fifty narrow names, each letter escaped, fit one message
_HALF_SPACE = "\u2002"

Names = Mapping[int, str]


def party_screen(prefix: str, party: Party, names: Names, closes_at: float) -> Screen:
    """`prefix` begins its buttons' ids. A round must be open, unless the party is over."""
    if party.winners is not None:
        return _end(party, names)
    if party.bot is None:
        return _closed(_called_off(party.called_off_by, names), *_proof_button(party))
    when = f"<t:{round(closes_at)}:R>"
    title = f"### {phrase('Party: round {number}', number=party.number)}"
    if party.rounds:
        closing = phrase("Picks close {when}.", when=when)
        content = paragraphs([title, *_last_round(party, names)], closing)
    else:
        starter = shown_name(party.starter, names[party.starter], among=names.values())
        closing = phrase("It starts {when}, or when {name} presses Start.", when=when, name=starter)
        joined = _table(dict.fromkeys(party.lives, _PICKED), names)
        content = paragraphs([title, *_invitation()], joined, closing)
    # Translators: The button that closes the first round of a party.
    start = Button(f"{prefix}:start", phrase("Start"), ButtonStyle.secondary)
    # Translators: The button that ends a party with no winner.
    call_off = Button(f"{prefix}:ask", phrase("Call off"), ButtonStyle.secondary)
    return Screen(
        content,
        buttons=throw_buttons(f"{prefix}:{party.number}"),
        more_rows=[[*(_proof_button(party) or [start]), call_off]],
        colour=NEUTRAL,
        small_print=seal_line(party.number, party.bot.seal.digest),
    )


def interrupted_screen() -> Screen:
    return _closed(_called_off(Cause.INTERRUPTED, {}))


def moved_screen() -> Screen:
    return Screen(phrase("This party has moved to a newer message."))


def call_off_question(prefix: str) -> Screen:
    """Asked first, since a tap that was meant for another button can land on Call off."""
    yes = Button(f"{prefix}:off", phrase("Yes, call it off"), ButtonStyle.danger)
    return Screen(phrase("Call off this party for everyone? Nobody wins."), [yes], aside=True)


def _called_off(by: Cause | int | None, names: Names) -> str:
    match by:
        case int():
            name = shown_name(by, names[by], among=names.values())
            why = phrase("**This party is called off.** {name} ended it.", name=name)
        case Cause.TOO_FEW:
            why = phrase("**This party is called off.** Fewer than two players joined.")
        case Cause.NO_PICKS:
            why = phrase("**This party is called off.** No pick reached me for a whole round.")
        case _:
            why = phrase("**This party is called off.** I was interrupted, so nobody wins.")
    return paragraphs([f"### {phrase('Party')}", why])


def _end(party: Party, names: Names) -> Screen:
    match party.winners or ():
        case []:
            verdict = phrase("**I win the party.** The last players fell together.")
        case [winner]:
            name = shown_name(winner, names[winner], among=names.values())
            verdict = f"{_WINNER} {phrase('**{name} wins the party.**', name=name)}"
        case winners:
            verdict = f"{_WINNER} " + counted(
                "**{count} player wins the party.**",
                "**{count} players win the party.**",
                len(winners),
            )
    at_limit = phrase("After round {number}, the most lives win.", number=LAST_ROUND)
    return _closed(
        paragraphs(
            [f"### {phrase('Party')}", *_last_round(party, names)],
            [verdict, at_limit if len(party.standing) > 1 else None],
        ),
        *_proof_button(party),
    )


def _closed(content: str, *more: Button) -> Screen:
    return Screen(content, buttons=[Button(START_ID, phrase("Play again")), *more], colour=NEUTRAL)


def _proof_button(party: Party) -> list[Button]:
    """For the last round that was played, if any was."""
    if not party.rounds:
        return []
    custom_id = f"{PROOF_ID}:{len(party.rounds)}:{party.rounds[-1].bot.seal.text}"
    return [Button(custom_id, phrase("Proof"), ButtonStyle.secondary)]


def _invitation() -> list[str]:
    return [
        phrase("**Pick a throw to join.** My first throw is random. After that, I read the room."),
        phrase(
            "You have three lives. Losing to me costs one, and so does not picking. "
            "The last one standing wins."
        ),
    ]


def _last_round(party: Party, names: Names) -> list[str]:
    """The players come first, so that the bot's throw is by the buttons in a full room too."""
    played, number = party.rounds[-1], len(party.rounds)
    seal = played.bot.seal
    return [
        *_players(party, names),
        phrase(
            "Round {number}: my {hand} **{throw}**",
            number=number,
            hand=SIGNS[seal.throw],
            throw=seal.throw,
        ),
        f"-# {phrase('The room threw: {text}', text=_by_throw(Counter(played.picks.values())))}",
        f"-# {_expectation(played)}",
        f"-# {_who_missed(played, names)}",
    ]


def _who_missed(played: PartyRound, names: Names) -> str:
    """As many names as fit one line, and how many more there are."""
    missed = sorted(played.losers - played.picks.keys(), key=lambda p: names[p].casefold())
    if not missed:
        return phrase("Everyone picked.")
    shown = [_name(player, names) for player in missed]
    while len(shown) > 1 and width(", ".join(shown)) > _NAMES_IN_A_LINE:
        shown.pop()
    listed = ", ".join(shown) + (f" +{more}" if (more := len(missed) - len(shown)) else "")
    return f"{_NO_PICK} {phrase('Did not pick: {names}', names=listed)}"


def _expectation(played: PartyRound) -> str:
    if played.bot.expected is None:
        return phrase("That throw was random.")
    return phrase("I expected: {text}", text=_by_throw(played.bot.expected))


def _by_throw(counts: Mapping[Throw, float]) -> str:
    return " · ".join(
        phrase("{hand} {n}", hand=SIGNS[throw], n=round(counts[throw], 1)) for throw in THROWS
    )


def _players(party: Party, names: Names) -> list[str]:
    """For each: what they threw last, their lives, and whether they have picked again."""
    played, winners, marks = party.rounds[-1], party.winners, {}
    for player, lives in party.lives.items():
        lost = player in played.losers
        if not lives:
            state = _OUT
        elif winners is not None:
            state = _WINNER if player in winners else _NOT_IN
        else:
            state = _PICKED if player in party.picks else _WAITING
        if len(party.lives) > _MOST_IN_ONE_COLUMN:
            hearts = f"{_JUST_LOST if lost else _LIFE if lives else _LOST}{lives}"
        else:
            hearts = f" {_LIFE * lives}{_JUST_LOST * lost}{_LOST * (LIVES - lives - lost)} "
        pick = played.picks.get(player)
        marks[player] = (SIGNS[pick] if pick else _NO_PICK if lost else _NOT_IN) + hearts + state
    return _table(marks, names)


def _name(player: int, names: Names) -> str:
    return shown_name(player, names[player], _NAME_IN_ONE_COLUMN, names.values())


def _table(marks: Mapping[int, str], names: Names) -> list[str]:
    """In alphabetical order, so that a player finds their name, and always in the same place."""
    players = sorted(marks, key=lambda player: names[player].casefold())
    if len(players) <= _MOST_IN_ONE_COLUMN:
        return [f"{marks[p]} {_name(p, names)}" for p in players]

    def cell(player: int, *, padded: bool = False) -> str:
        name = shown_name(player, names[player], _NAME_IN_TWO, names.values(), _LETTERS_IN_TWO)
        padding = round(2 * (_NAME_IN_TWO - width(name))) if padded else 0
        return f"{marks[player]} {name}{_HALF_SPACE * padding}"

    half = (len(players) + 1) // 2
    rows = [f"-# {cell(player, padded=True)}" for player in players[:half]]
    for row, player in enumerate(players[half:]):
        rows[row] += f" {cell(player)}"
    for row in reversed(range(_ROWS_IN_A_TEXT, half, _ROWS_IN_A_TEXT)):
        rows.insert(row, NEW_TEXT)
    return rows
