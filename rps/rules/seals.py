"""The bot's throw, fixed before the player's and provable afterwards."""

import hashlib
import secrets
from dataclasses import dataclass, field

from rps.rules.sentences import Sentence, Wording, say
from rps.rules.throws import Decision, Outcome, Throw

MAX_REASON = 300
SEAL_DIGITS = 12
"""A button names its round by so much of the seal. Unlike a round's number, that never comes again
after a restore or a deletion."""


@dataclass(frozen=True, slots=True)
class Seal:
    """All but `digest` and `strategy` is secret until the round is played, even from a repr."""

    throw: Throw = field(repr=False)
    nonce: str = field(repr=False)
    reason: str = field(repr=False)
    strategy: str
    made_at: float
    shown: bool
    """False once it is known that the player was not given the digest before their throw."""
    wording: Wording | None = field(default=None, repr=False)
    """What `reason` was made from. A plug-in's reason has none, nor has one from format 1."""
    predicted: Throw | None = field(default=None, repr=False)

    @staticmethod
    def of(decision: Decision, strategy: str, now: float, *, shown: bool) -> "Seal":
        reason = decision.reason
        if not isinstance(reason, Sentence):
            # A plug-in wrote it, and it must fit one line of a message and a UTF-8 file.
            reason = " ".join(reason.split())[:MAX_REASON].encode(errors="replace").decode()
            reason = reason or say("This opponent gives no reasons.")
        wording = reason.wording if isinstance(reason, Sentence) else None
        nonce = secrets.token_hex(16)
        return Seal(
            decision.throw, nonce, str(reason), strategy, now, shown, wording, decision.predicted
        )

    @property
    def sentence(self) -> str:
        """The reason, in a form that can be translated if it has a wording."""
        return Sentence(self.reason, self.wording) if self.wording else self.reason

    @property
    def text(self) -> str:
        """What is hashed."""
        return f"{self.throw}:{self.nonce}"

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def is_named_by(self, digits: str) -> bool:
        """Whether these begin its digest, and are enough to show that it was seen."""
        return len(digits) >= SEAL_DIGITS and self.digest.startswith(digits)


@dataclass(frozen=True, slots=True)
class Reveal:
    """A played round with its opened seal."""

    number: int
    player: Throw
    seal: Seal

    @property
    def outcome(self) -> Outcome:
        return self.player.against(self.seal.throw)

    @property
    def guessed_right(self) -> bool | None:
        """None if the bot made no guess."""
        return None if self.seal.predicted is None else self.seal.predicted is self.player
