"""`/rps help`."""

from rps.services.opponents import Opponents

from ..text.language import phrase
from ..text.opponent_words import difficulty_of, label_of, line_of
from .request import Request
from .ui.menu import go_button, main_menu
from .ui.screen import NEUTRAL, Screen, lines, paragraphs, plain


async def help_page(request: Request) -> Screen:
    return help_screen(request.game.opponents)


def help_screen(opponents: Opponents) -> Screen:
    how = phrase(
        "Rock beats scissors, scissors beats paper, and paper beats rock. I lock in my throw "
        "before you make yours, and I learn your habits."
    )
    commands = [
        phrase("The menu under a board reaches everything. Or type:"),
        phrase("`/rps play`: one tap a round. Add `first_to` for a match."),
        phrase("`/rps rock`, `paper`, `scissors`: a single throw."),
        phrase("`/rps daily`: work out today's secret rule."),
        phrase("`/rps ladder`: beat ten opponents, one by one."),
        phrase("`/rps stats`: your score, and how I read you."),
        phrase("`/rps verify`: proof that I did not peek."),
        phrase("`/rps leaderboard`: the best here."),
        phrase("`/rps duel`: play a friend, or anyone here."),
        phrase("`/rps opponent`: choose who you face."),
    ]
    listed = [
        f"**{plain(label_of(name))}** ({difficulty_of(name)}): "
        + plain(line_of(opponents, name)[:120])
        for name in opponents.summaries()
    ]
    stored = phrase(
        "Your Discord id, your rounds, puzzles, duels and choice of opponent, the servers that you "
        "played on and your name there, and what I learn from your throws. `/rps export` gives you "
        "a copy, and `/rps forget` deletes it all."
    )
    return Screen(
        paragraphs(
            [f"### {phrase('Rock, paper, scissors')}", how],
            commands,
            [f"**{phrase('Opponents')}**", lines(listed, 1500)],
            [f"**{phrase('What I store')}**", stored],
        ),
        colour=NEUTRAL,
        buttons=[go_button("export", phrase("My data")), go_button("forget", phrase("Forget me"))],
        menus=[main_menu()],
    )
