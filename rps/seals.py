"""The bot's throw, fixed before the player's and provable afterwards."""

import hashlib
import secrets
from dataclasses import dataclass, field

from rps.strategy import Decision
from rps.throws import Outcome, Throw

MAX_REASON = 300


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

    @staticmethod
    def of(decision: Decision, strategy: str, now: float, *, shown: bool) -> "Seal":
        # A plug-in wrote the reason, and it must fit one line of a message and a UTF-8 file.
        words = " ".join(decision.reason.split())[:MAX_REASON].encode(errors="replace").decode()
        reason = words or "This opponent gives no reasons."
        return Seal(decision.throw, secrets.token_hex(16), reason, strategy, now, shown)

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.throw}:{self.nonce}".encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Reveal:
    """A played round with its opened seal."""

    number: int
    player: Throw
    seal: Seal

    @property
    def outcome(self) -> Outcome:
        return self.player.against(self.seal.throw)
