"""`/rps help`, and the pages that are a tap away from it."""

from discord import ButtonStyle

from ..text.language import phrase
from ..text.opponent_words import difficulty_of, label_of, line_of
from .buttons import with_home
from .request import Request
from .ui.navigation import go_button
from .ui.screen import NEUTRAL, Button, Screen, lines, paragraphs, plain

_LONGEST_LINK = 512


async def help_page(request: Request) -> Screen:
    """What a newcomer needs first."""
    application = request.interaction.client.application
    privacy_policy = application.privacy_policy_url if application else None
    how = phrase(
        "Rock beats scissors, scissors beats paper, and paper beats rock. I lock in my throw "
        "before you make yours, and I learn your habits."
    )
    games = [
        phrase("`/rps play`: one tap a round. Add `first_to` for a match."),
        phrase("`/rps daily`: work out my secret rules."),
        phrase("`/rps duel`: play a friend, or anyone here."),
        phrase("`/rps party`: the whole channel against me."),
        phrase("`/rps home`: where you stand, and everything else."),
    ]
    last_row = [go_button("data", phrase("What I store"))]
    if privacy_policy and len(privacy_policy) <= _LONGEST_LINK:
        last_row.append(Button(privacy_policy, phrase("Privacy policy"), ButtonStyle.link))
    screen = Screen(
        paragraphs([f"### {phrase('Rock, paper, scissors')}", how], games),
        colour=NEUTRAL,
        buttons=[
            go_button("play", phrase("Play"), style=ButtonStyle.primary),
            go_button("commands", phrase("More commands")),
        ],
        more_rows=[last_row],
    )
    return with_home(request, screen)


async def commands_page(request: Request) -> Screen:
    commands = [
        f"### {phrase('More commands')}",
        phrase("`/rps rock`, `paper`, `scissors`: a single throw."),
        phrase("`/rps ladder`: beat ten opponents, one by one."),
        phrase("`/rps stats`: your score, and how I read you."),
        phrase("`/rps verify`: proof that I did not peek."),
        phrase("`/rps leaderboard`: the best here."),
        phrase("`/rps opponent`: choose who you face."),
    ]
    listed = [
        f"**{plain(label_of(name))}** ({difficulty_of(name)}): "
        + plain(line_of(request.game.opponents, name)[:120])
        for name in request.game.opponents.summaries()
    ]
    text = paragraphs(commands, [f"**{phrase('Opponents')}**", lines(listed, 1500)])
    return with_home(
        request, Screen(text, colour=NEUTRAL, more_rows=[[go_button("help", phrase("Help"))]])
    )


async def data_page(request: Request) -> Screen:
    stored = phrase(
        "Your Discord id, your rounds, puzzles, duels and choice of opponent, the servers that you "
        "played on and your name there, and what I learn from your throws. `/rps export` gives you "
        "a copy, and `/rps forget` deletes it all."
    )
    screen = Screen(
        paragraphs([f"### {phrase('What I store')}", stored]),
        colour=NEUTRAL,
        buttons=[
            go_button("export", phrase("My data"), on_board=True),
            go_button("forget", phrase("Forget me"), on_board=True),
        ],
        more_rows=[[go_button("help", phrase("Help"))]],
    )
    return with_home(request, screen)
