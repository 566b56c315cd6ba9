"""What the message of a duel shows, from the challenge to the result."""

from dataclasses import replace

from discord import ButtonStyle

from rps import Outcome
from rps.rules.duels import Duel
from rps.rules.tallies import Tally

from ...text.language import counted, phrase, phrase_as
from ..board import throw_buttons
from ..ui.names import name_or_mention
from ..ui.navigation import home_button
from ..ui.screen import HANDS, NEUTRAL, Button, Screen, mention, paragraphs


def duel_screen(key: int, duel: Duel, now: float, head_to_head: Tally | None = None) -> Screen:
    """`head_to_head` is from the challenger's side, and is shown at the end."""
    if duel.winner is not None:
        return _result(key, duel, head_to_head)
    if not duel.is_open(now):
        home = [_home_button(key)] if duel.rounds else []
        return _closed(duel, phrase("**This duel has expired.** Nobody wins."), home)
    return _in_play(key, duel)


def challenge_screen(key: int, duel: Duel, now: float, *, may_ping: bool) -> Screen:
    """The first answer. It never says that a ping was sent, since that is yet to be tried."""
    screen = duel_screen(key, duel, now)
    if may_ping or duel.players[1] is None or duel.accepted or not duel.is_open(now):
        return screen
    note = phrase("I did not ping {name} this time, so tell them yourself.", name=_names(duel)[1])
    return replace(screen, content=paragraphs(screen.content, note))


def called_off_screen(duel: Duel, *, declined: bool) -> Screen:
    challenger, rival = _names(duel)
    if declined:
        why = phrase("**{name}** declined the duel.", name=rival)
    else:
        why = phrase("**{name}** cancelled the duel.", name=challenger)
    return _closed(duel, why, [])


def ping_line(duel: Duel, player: int) -> str:
    """Tells that player of the challenge, their turn or the result. A link will follow it."""
    you, other = mention(player), _names(duel)[1 - duel.side_of(player)]
    if not duel.rounds:
        return phrase("{player}, {name} challenges you to a duel!", player=you, name=other)
    if duel.winner is None:
        return phrase("{player}, it is your turn against {name}.", player=you, name=other)
    if duel.winner == player:
        return phrase("{player}, you won your duel with {name}!", player=you, name=other)
    return phrase("{player}, {name} won your duel.", player=you, name=other)


def _in_play(key: int, duel: Duel) -> Screen:
    number, (challenger, rival) = len(duel.rounds) + 1, _names(duel)
    waits = [_wait(challenger, picked=bool(duel.picks[0]))]
    if duel.players[1] is None:
        waits.append(phrase("Anyone can join: just pick a throw."))
    else:
        waits.append(_wait(rival, picked=bool(duel.picks[1])))
    this_round = [phrase("**Round {number}**", number=number), *waits]
    when = f"<t:{int(duel.expires_at)}:R>"
    expiry = phrase("Picks stay hidden until both are in. Expires {when}.", when=when)
    is_old_pick = any(duel.picks) and duel.picked_at is None  # from 0.2, so it cannot win
    has_leader = duel.score.wins != duel.score.losses and not is_old_pick
    stakes = phrase("If it expires, a leader who has picked wins.") if has_leader else None
    return Screen(
        paragraphs(_heading(duel), _last_round(duel), this_round),
        buttons=throw_buttons(f"rps:duel:{key}:{number}"),
        more_rows=[] if duel.accepted else [_ways_out(key, duel)],
        colour=NEUTRAL,
        small_print=paragraphs([expiry, stakes]),
    )


def _ways_out(key: int, duel: Duel) -> list[Button]:
    decline = Button(f"rps:duel:{key}:decline", phrase("Decline"), ButtonStyle.secondary)
    cancel = Button(
        f"rps:duel:{key}:cancel", phrase_as("call off a duel", "Cancel"), ButtonStyle.secondary
    )
    return [cancel] if duel.players[1] is None else [decline, cancel]


def _result(key: int, duel: Duel, head_to_head: Tally | None) -> Screen:
    names = _names(duel)
    winner, loser = names if duel.winner == duel.players[0] else reversed(names)
    ending = [phrase("**{name} wins the duel.**", name=winner)]
    if duel.won_by_expiry:
        ending.append(
            phrase("Time ran out while {name} was behind and had not picked.", name=loser)
        )
    if head_to_head:
        ending.append(
            phrase(
                "Head to head: {challenger} **{wins} : {losses}** {rival}",
                challenger=names[0],
                wins=head_to_head.wins,
                losses=head_to_head.losses,
                rival=names[1],
            )
        )
    return Screen(
        paragraphs(_heading(duel), _last_round(duel), ending),
        buttons=[Button(f"rps:duel:{key}:rematch", phrase("Rematch")), _home_button(key)],
        colour=NEUTRAL,
    )


def _closed(duel: Duel, why: str, buttons: list[Button]) -> Screen:
    """A duel that has ended with no winner.

    Give no buttons for one that is deleted: a press could not tell whether a player was forgotten.
    """
    content = paragraphs(_heading(duel), _last_round(duel), why)
    return Screen(content, buttons=buttons, colour=NEUTRAL)


def _home_button(key: int) -> Button:
    """It names the duel, so that a press clears the message once either player is forgotten."""
    return home_button()._replace(custom_id=f"rps:duel:{key}:home")


def _heading(duel: Duel) -> list[str]:
    title = counted("Duel: first to {count} win", "Duel: first to {count} wins", duel.first_to)
    first, second = _names(duel)
    if duel.players[1] is None:
        return [f"### {title}", phrase("An open challenge from **{name}**", name=first)]
    # The mark keeps a name such as "1. Sam" from starting a list, and the line left to right.
    return [f"### {title}", f"\u200e{first} **{duel.score.wins} : {duel.score.losses}** {second}"]


def _last_round(duel: Duel) -> list[str]:
    if not duel.rounds:
        return []
    throws, names, number = duel.rounds[-1], _names(duel), len(duel.rounds)
    outcome = throws[0].against(throws[1])
    if outcome is Outcome.DRAW:
        verdict = phrase("Round {number} was a draw.", number=number)
    else:
        winner = names[outcome is Outcome.LOSS]
        verdict = phrase("Round {number} was won by {name}.", number=number, name=winner)
    return [
        verdict,
        *(
            phrase("{hand} {name} threw **{throw}**", hand=HANDS[throw], name=name, throw=throw)
            for name, throw in zip(names, throws, strict=True)
        ),
    ]


def _wait(name: str, *, picked: bool) -> str:
    if picked:
        return phrase("\u2705 {name} has picked.", name=name)
    return phrase("\u23f3 Waiting for {name}.", name=name)


def _names(duel: Duel) -> list[str]:
    return [
        "" if player is None else name_or_mention(player, name, duel.names)
        for player, name in zip(duel.players, duel.names, strict=True)
    ]
