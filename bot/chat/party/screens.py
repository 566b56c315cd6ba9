"""What a party's message shows.

The buttons stay put: what is under them never changes in height, and from the second round on,
neither does what is above them.
"""

from collections import Counter
from collections.abc import Mapping

from discord import ButtonStyle

from rps import THROWS, Throw
from rps.rules.party import LAST_ROUND, LIVES, Party, PartyRound

from ...text.language import counted, phrase
from ..board import seal_line, throw_buttons
from ..ui.names import shown_name, width
from ..ui.screen import NEUTRAL, SIGNS, Button, Screen, paragraphs

START_ID = "rps:party:new"

_PICKED, _WAITING, _OUT, _WINNER = "\u2705", "\u23f3", "\U0001f480", "\U0001f3c6"
_LIFE, _JUST_LOST, _LOST = "\u2764\ufe0f", "\U0001f494", "\U0001f5a4"
_NO_PICK, _NOT_IN = "\U0001f4a4", "\u2796"
# More players than this stand two to a line, in small print. Widths are in units of `width`.
_MOST_IN_ONE_COLUMN = 12
_NAME_IN_ONE_COLUMN, _NAME_IN_TWO = 9.0, 4.9
_LETTERS_IN_TWO = 14  # so that fifty narrow names, each letter escaped, fit one message
_HALF_SPACE = "\u2002"

Names = Mapping[int, str]


def party_screen(prefix: str, party: Party, names: Names, closes_at: float) -> Screen:
    """`prefix` begins its buttons' ids. A round must be open, unless the party is over."""
    if party.winners is not None:
        return _end(party, names)
    if party.bot is None:
        return called_off_screen(too_few=party.had_too_few)
    when, rows = f"<t:{round(closes_at)}:R>", [throw_buttons(f"{prefix}:{party.number}")]
    title = f"### {phrase('Party: round {number}', number=party.number)}"
    if party.rounds:
        closing = phrase("Picks close {when}.", when=when)
        content = paragraphs([title, *_last_round(party, names)], closing)
    else:
        starter = shown_name(party.starter, names[party.starter])
        closing = phrase("It starts {when}, or when {name} presses Start.", when=when, name=starter)
        joined = _table(dict.fromkeys(party.lives, _PICKED), names)
        content = paragraphs([title, *_invitation()], joined, closing)
        # Translators: The button that closes the first round of a party.
        rows.insert(0, [Button(f"{prefix}:start", phrase("Start"), ButtonStyle.secondary)])
    return Screen(
        content,
        buttons=rows[0],
        more_rows=rows[1:],
        colour=NEUTRAL,
        small_print=seal_line(party.number, party.bot.seal.digest),
    )


def called_off_screen(*, too_few: bool = False) -> Screen:
    if too_few:
        why = phrase("**This party is called off.** Fewer than two players joined.")
    else:
        why = phrase("**This party is called off.** I was interrupted, so nobody wins.")
    return _closed(paragraphs([f"### {phrase('Party')}", why]))


def _end(party: Party, names: Names) -> Screen:
    match party.winners or ():
        case []:
            verdict = phrase("**I win the party.** The last players fell together.")
        case [winner]:
            name = shown_name(winner, names[winner])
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
        )
    )


def _closed(content: str) -> Screen:
    return Screen(content, buttons=[Button(START_ID, phrase("Play again"))], colour=NEUTRAL)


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
    opened = phrase("Round {number} was sealed as `{text}`", number=number, text=seal.text)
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
        f"-# {opened}",
    ]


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


def _table(marks: Mapping[int, str], names: Names) -> list[str]:
    """In alphabetical order, so that a player finds their name, and always in the same place."""
    players = sorted(marks, key=lambda player: names[player].casefold())
    if len(players) <= _MOST_IN_ONE_COLUMN:
        return [f"{marks[p]} {shown_name(p, names[p], _NAME_IN_ONE_COLUMN)}" for p in players]

    def cell(player: int, *, padded: bool = False) -> str:
        name = shown_name(player, names[player][:_LETTERS_IN_TWO], _NAME_IN_TWO)
        padding = round(2 * (_NAME_IN_TWO - width(name))) if padded else 0
        return f"{marks[player]} {name}{_HALF_SPACE * padding}"

    half = (len(players) + 1) // 2
    rows = [f"-# {cell(player, padded=True)}" for player in players[:half]]
    for row, player in enumerate(players[half:]):
        rows[row] += f" {cell(player)}"
    return rows
