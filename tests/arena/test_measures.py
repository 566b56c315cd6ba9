from random import Random

import pytest

from arena import sweep
from arena.intervals import estimate, largest_mean
from arena.logs.recordings import Recording
from arena.replay import run_replay
from arena.tables import WIDTH, table
from arena.tournament import run_tournament


@pytest.mark.parametrize(("count", "student"), [(2, 12.706), (10, 2.262), (1000, 1.962)])
def test_an_interval_is_students(count, student):
    value = estimate([0, 2] * (count // 2))
    assert value.mean == 1
    assert (value.high - 1) * (count - 1) ** 0.5 == pytest.approx(student, abs=0.001)


def test_one_sample_has_no_interval():
    assert estimate([3]).low is None
    assert largest_mean([[1], [3]])[1].high is None


def test_the_interval_of_the_largest_mean_allows_for_luck():
    rng, covered = Random(0), 0
    for _ in range(100):
        _, value = largest_mean([[rng.gauss(0, 1) for _ in range(10)] for _ in range(43)])
        covered += value.low <= 0 <= value.high
    assert covered >= 93


def test_a_wide_table_goes_on_below_with_its_labels():
    lines = table(["name", *["column"] * 20], [["row", *["1"] * 20]]).splitlines()
    assert max(map(len, lines)) <= WIDTH
    assert [line.split()[0] for line in lines if line] == ["name", "row"] * 2
    assert "".join(lines).count("1") == 20


def test_a_round_robin_scores_both_seats_per_1000_rounds():
    players = ["cycle:throws=RRRS", "always-rock", "always-paper"]
    result = run_tournament(players, [], games=2, rounds=8, seed=0, workers=1)
    assert [(row.player, row.mean_return.mean) for row in result.standings] == [
        ("always-paper", 750),
        ("cycle:throws=RRRS", -375),
        ("always-rock", -375),
    ]
    assert result.standings[2].against["cycle:throws=RRRS"].mean == 250


def test_exploitability_is_the_loss_to_the_worst_opponent():
    bots = ["always-rock", "sequence:n=5"]
    result = run_tournament(["markov:n=3"], bots, games=2, rounds=5, seed=0, workers=1)
    [row] = result.population
    gain, loss = (row.against[bot].mean for bot in bots)
    assert gain > 990
    assert (row.worst_opponent, row.exploitability.mean) == ("sequence:n=5", -loss)
    assert row.population_return.mean == (gain + loss) / 2


def test_a_pairs_games_do_not_depend_on_the_field():
    def meeting(players):
        result = run_tournament(players, [], games=3, rounds=50, seed=0, workers=1)
        return next(row for row in result.standings if row.player == "random").against["biased"]

    assert meeting(["random", "biased"]) == meeting(["copy-last", "biased", "random"])
    assert meeting(["random", "biased"]).low < meeting(["random", "biased"]).high


def test_replay_weighs_people_equally_however_long_they_played():
    people = [Recording("a", "R" * 20 + "S" * 380, "R" * 400), Recording("b", "R" * 5, "R" * 5)]

    rock, paper = run_replay(["always-paper", "always-rock"], people, seed=0, workers=1).scores
    assert {span: edge.mean for span, edge in paper.edge.items()} == pytest.approx(
        {"first_20": 1, "first_50": 0.4, "first_300": (1 - 260 / 300) / 2, "all": 0.05}
    )
    assert (rock.behind_best.mean, paper.behind_best.mean) == pytest.approx((0, 0.425))
    assert paper.edge_by_round == [1] * 20 + [-1] * 380
    assert [(b.first, b.last, b.edge.samples) for b in paper.blocks[::7]] == [
        (1, 10, 2),
        (301, 400, 1),
    ]


def test_replay_teaches_the_recorded_throws_and_never_the_coming_one():
    rng = Random(0)
    bot = "".join(rng.choices("RPS", k=600))
    copier = Recording("copies the bot", "R" + bot[:-1], bot)
    noise = Recording("random", "".join(rng.choices("RPS", k=600)), bot)
    edges = [
        run_replay(["sequence:n=2"], [person], seed=0, workers=1).scores[0].edge["all"].mean
        for person in (copier, noise)
    ]
    assert edges == pytest.approx([1, 0], abs=0.1)


def test_a_sweep_finds_the_length_that_a_cycle_needs():
    grid = sweep.grid(["markov"], [2, 3])
    result = sweep.sweep_live(grid, ["cycle-rrppss"], games=3, rounds=200, seed=0, workers=1)
    short, enough = result.curves["markov"]
    assert short.win_rate.mean < 0.6
    assert enough.win_rate.mean > 0.95
    assert enough.edge.mean == pytest.approx(enough.win_rate.mean - enough.loss_rate.mean)
    assert enough.edge.samples == 3
