"""`/rps leaderboard`."""

import discord

from bot import words
from bot.chat.screen import NEUTRAL, Screen, lines, mention, plain
from rps.ranking import PROVISIONAL_BELOW, UNRANKED_AFTER_CHANGE, Leaderboard, Place


def leaderboard_screen(board: Leaderboard) -> Screen:
    rows = [f"**{place.number}.** {_row(place)}" for place in board.top]
    embed = discord.Embed(
        title=f"Best against {plain(board.spec)}"[:256],
        colour=NEUTRAL,
        description="\n".join(rows) or f"Nobody here has {PROVISIONAL_BELOW} ranked rounds yet.",
    )
    if board.provisional:
        name = f"Provisional (under {PROVISIONAL_BELOW} rounds)"
        embed.add_field(name=name, value=lines([*map(_row, board.provisional)]), inline=False)
    embed.add_field(name="Your place", value=_own(board), inline=False)
    embed.set_footer(
        text="Rating (wins-losses-draws). The rating is your lead per round, less what luck could "
        f"explain. The {UNRANKED_AFTER_CHANGE} rounds after a change of opponent are not ranked."
    )
    return Screen(embed=embed)


def _row(place: Place) -> str:
    results = place.results
    score = f"{results.wins}-{results.losses}-{results.draws}"
    return f"{mention(place.player)} **{place.rating:+.2f}** ({score})"


def _own(board: Leaderboard) -> str:
    own = board.own
    if own is None:
        return "Not on this board yet. Play this opponent here to join it."
    if own.number is None:
        return f"Provisional: {words.count(PROVISIONAL_BELOW - own.results.rounds, 'round')} to go."
    return f"{own.number:,} of {board.ranked_players:,}, rated {own.rating:+.2f}"
