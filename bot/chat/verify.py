"""`/rps verify`."""

import hashlib
from base64 import b64encode
from urllib.parse import quote

from discord import ButtonStyle

from rps import Throw
from rps.rules.seals import Reveal

from ..text import words
from ..text.language import phrase
from .buttons import with_home
from .request import Request
from .ui.navigation import go_button
from .ui.screen import NEUTRAL, Button, Screen, paragraphs

# A phone has no shell. This open-source page hashes in the browser, and is not ours to rig.
_CALCULATOR = "https://gchq.github.io/CyberChef/#recipe=SHA2('256',64,160)&input="


async def verify_page(request: Request) -> Screen:
    reveals = await request.game.latest_reveals(request.player)
    return with_home(request, _proof_screen(reveals, request.name))


async def more_proof_page(request: Request) -> Screen:
    """How to check a seal with no browser, and the rounds before the latest."""
    if not (reveals := await request.game.latest_reveals(request.player)):
        return await verify_page(request)
    *earlier, latest = reveals
    seal = latest.seal
    by_hand = [
        f"-# {request.name}",
        f"**{_heading(latest)}**",
        phrase("The code is the text's SHA-256. To work it out yourself:"),
        phrase("Windows PowerShell: `{command}`", command=words.powershell_command(seal)),
        phrase("Linux: `{command}`", command=words.check_command(seal)),
        f"-# {phrase('Seal: {seal}', seal=seal.digest)}",
    ]
    screen = Screen(
        paragraphs(by_hand, [line for reveal in reversed(earlier) for line in _in_brief(reveal)]),
        colour=NEUTRAL,
        more_rows=[[go_button("verify", phrase("Proof"))]],
    )
    return with_home(request, screen)


async def party_proof_page(request: Request) -> Screen:
    """Opens a round's seal. Its text is in the button's id, so this outlasts the party."""
    number, throw = int(request.fields["round"]), Throw(request.fields["throw"])
    text = request.fields["text"]
    lines = [
        f"**{phrase('Round {number}: my {throw}, proven', number=number, throw=throw)}**",
        phrase(
            "To check, tap the button. It turns the sealed text into a code: the very one that "
            "the party showed during that round."
        ),
        *_opened(text),
    ]
    return Screen(paragraphs(lines), colour=NEUTRAL, buttons=[_check_button(text)])


def _proof_screen(reveals: tuple[Reveal, ...], name: str) -> Screen:
    """Opens the latest round's seal."""
    claim = phrase(
        "I pick my throw before you pick yours, and the seal on your board proves that I never "
        "changed it."
    )
    if not reveals:
        nothing = phrase("No rounds to check yet. Play one, and come back.")
        return Screen(paragraphs(claim, nothing), colour=NEUTRAL)
    latest = reveals[-1]
    seal = latest.seal
    how = phrase(
        "To check, tap the button. It turns the sealed text into a code: the very one that your "
        "board showed before you threw."
    )
    return Screen(
        paragraphs(
            claim,
            [
                f"-# {name}",
                f"**{_heading(latest)}**",
                how if seal.shown else words.proof(latest),
                *_opened(seal.text),
            ],
        ),
        colour=NEUTRAL,
        buttons=[_check_button(seal.text)],
        more_rows=[[go_button("more-proof", phrase("More proof"))]],
    )


def _heading(reveal: Reveal) -> str:
    number, throw = reveal.number, reveal.seal.throw
    if reveal.seal.shown:
        return phrase("Round {number}: my {throw}, proven", number=number, throw=throw)
    return phrase("Round {number}: my {throw}, no proof", number=number, throw=throw)


def _in_brief(reveal: Reveal) -> list[str]:
    return [f"**{_heading(reveal)}**", f"-# `{reveal.seal.text}`", f"-# {reveal.seal.digest}"]


def _opened(text: str) -> list[str]:
    return [
        f"-# {phrase('Sealed text: `{text}`', text=text)}",
        f"-# {phrase('Seal: {seal}', seal=hashlib.sha256(text.encode()).hexdigest())}",
    ]


def _check_button(text: str) -> Button:
    link = _CALCULATOR + quote(b64encode(text.encode()).rstrip(b"="), safe="")
    return Button(link, phrase("Check it in a browser"), ButtonStyle.link)
