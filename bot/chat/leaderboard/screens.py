"""How a leaderboard looks."""

from collections.abc import Iterable
from dataclasses import replace

from discord import ButtonStyle, SelectOption

from rps.rules.rankings import Ranking, Row
from rps.rules.scores import BEST_DAYS, DUELS, LADDER
from rps.rules.sentences import say
from rps.services.opponents import name_of
from rps.services.ranking_service import WEEK, WINNERS_NAMED, View

from ...text.language import counted, phrase, translate
from ...text.opponent_words import label_of
from ..ui.names import shown_name, width
from ..ui.navigation import home_button
from ..ui.screen import NEUTRAL, Button, Menu, Screen, paragraphs, plain

AGAINST = "vs:"
"""In the menu, it comes before an opponent's name."""
_TITLES = {
    WEEK: say("This week's best"),
    LADDER: say("Highest on the ladder"),
    DUELS: say("Best in duels"),
}
_ORDERS = {
    WEEK: say("Daily puzzle points since Monday. Your best {n} days count.", n=BEST_DAYS),
    LADDER: say("Rungs passed, then fewest tries."),
    DUELS: say("Different people beaten, then wins."),
    None: say("Ranked by wins, or from 100 rounds on, by wins per 100 rounds."),
}
_WAYS_ON = {
    WEEK: say("Play `/rps daily` here to get on this board."),
    LADDER: say("Pass a rung of `/rps ladder` here to get on this board."),
    DUELS: say("Win a `/rps duel` here to get on this board."),
    None: say("Pick this opponent with `/rps opponent`, and play here to get on this board."),
}
# In multiples of the font's size. The first is a card's line on a phone 390 px wide.
_LINE, _LEAST_FOR_A_NAME, _NAME_IN_A_SENTENCE = 16.5, 4.0, 12.0
_MOST_OPTIONS, _LONGEST_OPTION = 25, 100
_LONGEST_IN_AN_ID = 44


def public_screen(view: View, language: str) -> Screen:
    """The ids of its buttons hold the asker, the language and the board, for a redraw."""
    own = view.ranking.own
    prefix = f"rps:leaderboard:{own.player if own else ''}:{language}"
    shown = view.name or AGAINST + name_of(view.spec)[:_LONGEST_IN_AN_ID]
    labels = {WEEK: phrase("Week"), LADDER: phrase("Ladder"), DUELS: phrase("Duels")}
    return replace(
        _screen(view, public=True),
        buttons=[Button(f"{prefix}:{b}:{shown}", labels[b], ButtonStyle.secondary) for b in labels],
        more_rows=[[home_button()._replace(custom_id=f"{prefix}:home:{shown}")]],
    )


def private_screen(view: View, opponents: Iterable[str], *, is_blocked: bool) -> Screen:
    """Its menu offers the boards of those `opponents`, after the three that every server has."""
    labels = {board: translate(title) for board, title in _TITLES.items()}
    for name in opponents:
        if len(AGAINST + name) <= _LONGEST_OPTION:
            labels[AGAINST + name] = _against(label_of(name))[:_LONGEST_OPTION]
    options = [SelectOption(label=labels[value], value=value) for value in labels][:_MOST_OPTIONS]
    menu = Menu("rps:leaderboard:", phrase("Other leaderboards"), options)
    return replace(_screen(view, public=False, is_blocked=is_blocked), menus=[menu])


def heading(name: str | None, spec: str = "") -> str:
    """The first line of that board, or with None, of the board of the opponent `spec`."""
    return f"### {translate(_TITLES[name]) if name else _against(plain(label_of(spec)))}"


def tied_line(ranking: Ranking) -> str | None:
    if not (tied := ranking.tied_below_top):
        return None
    return counted(
        "…and {count} more tied for place {place}",
        "…and {count} more tied for place {place}",
        tied,
        place=ranking.top[-1].place,
    )


def fitted_row(view: View, row: Row, figures: str = "") -> str:
    """The place, as much of the name as one line of a phone has room for, and the figures."""
    place, figures = phrase("{place}.", place=row.place), figures or _figures(view, row)
    room = _LINE - width(f"{place}  · {figures}".replace("*", ""))
    return f"**{place}** {_name(view, row.player, max(room, _LEAST_FOR_A_NAME))} · {figures}"


def results_in(lines: Iterable[str]) -> set[str]:
    """Those of a board's lines that give someone's figures. Only they have bold text."""
    return {line for line in lines if "**" in line}


def _screen(view: View, *, public: bool, is_blocked: bool = False) -> Screen:
    """A public one has many readers, so it calls nobody "you"."""
    ranking = view.ranking
    rows = [fitted_row(view, row) for row in ranking.top]
    rows = rows or [phrase("Nobody is on this board yet.")]
    nameless = any(view.names[row.player] is None for row in ranking.shown)
    return Screen(
        paragraphs(
            [
                heading(view.name, view.spec),
                f"-# {translate(_ORDERS[view.name])}",
                *rows,
                tied_line(ranking),
            ],
            phrase("This server has blocked you from its leaderboards.")
            if is_blocked
            else _own(view, public=public),
            _winners(view),
        ),
        colour=NEUTRAL,
        small_print=phrase("Players shown by number get their name when they next play.")
        if nameless
        else None,
    )


def _against(opponent: str) -> str:
    return phrase("Best against {opponent}", opponent=opponent)


def _figures(view: View, row: Row) -> str:
    if view.name == WEEK:
        if (today := view.today.get(row.player)) is None:
            return phrase("**{points}**", points=row.figure)
        return phrase("**{points}** ({today} today)", points=row.figure, today=today)
    if view.name == LADDER:
        return counted(
            "**rung {rung}**, {count} try",
            "**rung {rung}**, {count} tries",
            row.beside,
            rung=row.figure,
        )
    if view.name == DUELS:
        return counted(
            "**{people} beaten**, {count} win",
            "**{people} beaten**, {count} wins",
            row.beside,
            people=row.figure,
        )
    return counted(
        "**{wins}** ({count} round)", "**{wins}** ({count} rounds)", row.beside, wins=row.figure
    )


def _name(view: View, player: int, room: float = _NAME_IN_A_SENTENCE) -> str:
    """Not a mention, which is a bare id to a reader whose client has not met that player."""
    return shown_name(player, view.names[player], room, view.names.values())


def _own(view: View, *, public: bool) -> list[str]:
    ranking = view.ranking
    if (own := ranking.own) is None:
        return [translate(_WAYS_ON[view.name])]
    place, players, name = own.place, ranking.players, _name(view, own.player)
    if public and ranking.own_is_tied:
        line = phrase("{name}: tied for place {place} of {n}.", name=name, place=place, n=players)
    elif public:
        line = phrase("{name}: place {place} of {n}.", name=name, place=place, n=players)
    elif ranking.own_is_tied:
        line = phrase("You are tied for place {place} of {n}.", place=place, n=players)
    else:
        line = phrase("You are in place {place} of {n}.", place=place, n=players)
    return [line] if own in ranking.top else [line, fitted_row(view, own)]


def _winners(view: View) -> str | None:
    if not (winners := view.winners):
        return None
    points = winners[0].figure
    if len(winners) > WINNERS_NAMED:
        return counted(
            "Last week {count} player shared first place.",
            "Last week {count} players shared first place.",
            len(winners),
        )
    names = ", ".join(f"**{_name(view, row.player)}**" for row in winners)
    if len(winners) == 1:
        return counted(
            "Last week's winner: {name}, with {count} point.",
            "Last week's winner: {name}, with {count} points.",
            points,
            name=names,
        )
    return counted(
        "Last week's winners: {names}, with {count} point each.",
        "Last week's winners: {names}, with {count} points each.",
        points,
        names=names,
    )
