"""How soon a strategy reads a habit, what it loses to its own copy, and how it does live."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from arena.games import Payoffs, Seat
from arena.intervals import Estimate, estimate
from arena.opponents.people import PEOPLE
from arena.opponents.trials import ATTACKS, FAMILIAR, UNFAMILIAR, Copy, Past
from arena.parallel import run_all, seeded
from arena.tables import counted, paragraph, table, with_margin
from rps import THROWS, Round

_HABITS = FAMILIAR | UNFAMILIAR
_WIN_STAY = "steps 1 on a draw, 0 on a win, 1 on a loss"
_COUNTER_LAST = "steps 1 on a draw, 0 on a win, 2 on a loss"

Script = tuple[tuple[str, int], ...]
"""Who plays in each part of a game, and for how many rounds. The last part is scored."""


@dataclass(frozen=True, slots=True)
class Trial:
    title: str
    measure: str
    """`wins`, `loss` or `edge`."""
    scripts: dict[str, Script]


def _habit_trial(title: str, habits: Sequence[str]) -> Trial:
    return Trial(title, "wins", {habit: ((habit, 10), (habit, 20)) for habit in habits})


TRIALS = {
    "habits": _habit_trial("Wins in rounds 11-30 against a habit", list(FAMILIAR)),
    "new-habits": _habit_trial("The same for kinds that training leaves out", list(UNFAMILIAR)),
    "copy": Trial(
        "Loss in 1,000 rounds to a player who runs a copy",
        "loss",
        {attack: ((attack, 1000),) for attack in ATTACKS},
    ),
    "copy-after-lead": Trial(
        "The same after 200 easy rounds",
        "loss",
        {attack: (("cycle RPS", 200), (attack, 1000)) for attack in ATTACKS},
    ),
    "recovery": Trial(
        "Edge in the first 100 rounds of a habit, after 500 of an attack",
        "edge",
        {
            f"{attack}, then {name}": ((attack, 500), (habit, 100))
            for attack, (name, habit) in product(
                list(ATTACKS)[1:3],
                {
                    "rock": "cycle R",
                    "cycles": "cycle RPS",
                    "beats the last throw": _COUNTER_LAST,
                    "win-stay lose-shift": _WIN_STAY,
                }.items(),
            )
        },
    ),
    "people": Trial(
        "Edge in 300 rounds against simulated people who adapt",
        "edge",
        {person: ((person, 300),) for person in PEOPLE},
    ),
}


@dataclass(frozen=True, slots=True)
class Finding:
    trial: str
    player: str
    mean: Estimate
    worst_case: str
    cases: dict[str, Estimate]


@dataclass(frozen=True, slots=True)
class Stress:
    seed: int
    games: int
    findings: list[Finding]


@dataclass(frozen=True, slots=True)
class ScriptedGame:
    player: str
    script: Script
    seed: int
    number: int

    def play(self) -> Payoffs:
        """The player's payoffs in the last part."""
        labels = self.seed, self.script, self.number
        seat, rng = Seat(self.player, seeded(*labels, "player")), seeded(*labels, "other")
        names = [name for name, _ in self.script]
        copy = Copy(self.player, rng) if ATTACKS.keys() & names else None
        person = PEOPLE[names[0]]() if names[0] in PEOPLE else None
        past: Past = []
        for name, rounds in self.script:
            if name in _HABITS:
                copy = copy if names[-1] in ATTACKS else None
            for _ in range(rounds):
                if person:
                    other = person.choose(rng).throw
                elif copy and name in ATTACKS:
                    other = THROWS[ATTACKS[name](copy.insight()) % 3]
                else:
                    other = THROWS[_HABITS[name](past) % 3] if past else rng.choice(THROWS)
                played = Round(seat.decide().throw, other)
                seat.learn(played)
                if copy:
                    copy.learn(played)
                if person:
                    person.learn(Round(other, played.own))
                past.append((other.number, played.own.number))
        scored = past[-self.script[-1][1] :]
        return np.array([(0, 1, -1)[own - other] for other, own in scored], np.int8)


def run_stress(
    players: Sequence[str], trials: Sequence[str], *, games: int, seed: int, workers: int | None
) -> Stress:
    plan = [
        ScriptedGame(player, script, seed, number)
        for trial, player in product(trials, players)
        for script in TRIALS[trial].scripts.values()
        for number in range(games)
    ]
    payoffs = iter(run_all(ScriptedGame.play, plan, workers=workers, label="stress"))
    findings = []
    for trial, player in product(trials, players):
        measure, scripts = TRIALS[trial].measure, TRIALS[trial].scripts
        scores = np.array([[_score(measure, next(payoffs)) for _ in range(games)] for _ in scripts])
        cases = dict(zip(scripts, map(estimate, scores), strict=True))
        worst = (max if measure == "loss" else min)(cases, key=lambda case: cases[case].mean)
        findings.append(Finding(trial, player, estimate(scores.mean(0)), worst, cases))
    return Stress(seed, games, findings)


def _score(measure: str, payoffs: Payoffs) -> float:
    return float(
        {"wins": (payoffs > 0).sum(), "loss": -payoffs.sum(), "edge": payoffs.mean()}[measure]
    )


def describe(result: Stress) -> str:
    parts = [paragraph(f"{counted(result.games, 'game')} for each case, seed {result.seed}.")]
    for name in dict.fromkeys(finding.trial for finding in result.findings):
        trial = TRIALS[name]
        style = ".3f" if trial.measure == "edge" else ".1f"
        rows = [
            [
                finding.player,
                with_margin(finding.mean, style),
                with_margin(finding.cases[finding.worst_case], style),
                finding.worst_case,
            ]
            for finding in result.findings
            if finding.trial == name
        ]
        header = ["Player", f"Mean of {len(trial.scripts)}", "Worst", "Worst case"]
        parts.append(f"{trial.title}\n{table(header, rows)}")
    return "\n\n".join(parts)
