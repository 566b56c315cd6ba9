"""What `adaptive` promises, at a few games a case, and that the trials can tell."""

import json

import pytest
from PIL import Image

from arena.cli import main
from arena.opponents.trials import ATTACKS
from arena.stress import ScriptedGame, run_stress


def finding(player, trial, games):
    [found] = run_stress([player], [trial], games=games, seed=0, workers=1).findings
    return found


def total(player, script, games):
    """The mean payoff of the script's last part."""
    return sum(ScriptedGame(player, script, 0, n).play().sum() for n in range(games)) / games


@pytest.mark.parametrize("trial", ["habits", "new-habits"])
def test_adaptive_reads_a_habit_within_ten_rounds(trial):
    assert finding("adaptive", trial, 2).mean.mean >= 16 > finding("sequence", trial, 2).mean.mean


@pytest.mark.parametrize("attack", list(ATTACKS)[:4])
@pytest.mark.costly
def test_a_copy_takes_little_from_adaptive_even_after_a_lead(attack):
    # Luck alone moves the mean of two such games by about 12.
    assert total("adaptive", (("cycle RPS", 60), (attack, 400)), 2) > -70


def test_a_copy_takes_most_rounds_from_a_strategy_with_no_guard():
    assert total("sequence", (("beats the copy's throw", 400),), 2) < -180


@pytest.mark.parametrize(
    "habit", ["cycle R", "cycle RPS", "steps 1 on a draw, 0 on a win, 1 on a loss"]
)
@pytest.mark.costly
def test_adaptive_trusts_itself_again_when_the_attack_ends(habit):
    script = (("lures with rock until it is trusted", 150), (habit, 100))
    assert total("adaptive", script, 3) >= 80


def test_adaptive_beats_people_who_adapt_by_more_than_sequence_does():
    adaptive, sequence = (finding(name, "people", 3).mean.mean for name in ("adaptive", "sequence"))
    assert adaptive > sequence + 0.05 > 0.1


def test_the_command_gives_a_table_a_plot_and_json_that_the_seed_decides(capsys):
    def run(flags):
        assert main(f"stress -s markov --only people --only habits --games 2 {flags}".split()) == 0
        return capsys.readouterr().out

    assert "Wins in rounds 11-30" in run("--workers 1 --plot plot.png")
    assert Image.open("plot.png").width > 500
    alone, shared, other = (
        json.loads(run(f"--json {flags}"))["findings"]
        for flags in ("--workers 1", "--workers 2", "--workers 1 --seed 1")
    )
    assert alone == shared != other
