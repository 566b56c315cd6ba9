"""Strategies that heed the crowd. All players are scripts."""

import inspect
import json
import re
from importlib.metadata import EntryPoint
from random import Random

import pytest

from arena.cli import main as arena
from benchmarks.crowd import loss_to_a_copy
from rps import THROWS, Crowd, Decision, Round, Strategy, Throw
from rps.checks import CheckFailed, check_strategy
from rps.rules.crowds import first_moves
from strategies.adaptive.crowd_reasons import crowd_reason
from strategies.adaptive.guard import OPENING_CREDIT, REFILL
from strategies.adaptive.strategy import Adaptive
from strategies.plugins.isolation import IsolatedRegistry
from tests.support import rounds_of


def games(habit, players=60, noise=0.0, seed=0):
    rng = Random(seed)
    return [
        (
            "".join(rng.choice("RPS") if rng.random() < noise else x for x in (habit * 20)[:20]),
            "".join(rng.choices("RPS", k=20)),
        )
        for _ in range(players)
    ]


def crowd_of(played):
    return Crowd().add(move for game in played for move in first_moves(*game))


def tape(game):
    return "".join(map("".join, zip(*game, strict=True)))


def test_an_empty_crowd_or_a_later_round_changes_no_decision():
    strategy, crowd = Adaptive(), crowd_of(games("S"))
    changed = []
    for number, played in enumerate(rounds_of("RPPRSS" * 10)):
        alone = strategy.choose(Random(number))
        assert strategy.choose_with_crowd(Random(number), Crowd()) == alone
        if strategy.choose_with_crowd(Random(number), crowd) != alone:
            changed.append(number)
        strategy.learn(played)
    assert (changed[0], changed[-1]) == (0, 19)


def test_every_throw_that_the_crowd_changes_says_so_and_any_figure_is_true():
    copiers = [("S" + mine[:-1], mine) for _, mine in games("R", players=30, seed=2)]
    played, kinds = games("SRRP", players=90, noise=0.6) + copiers, set()
    crowd = crowd_of(played)
    for game in games("RPS", players=15, noise=1, seed=1):
        strategy = Adaptive()
        for n, recorded in enumerate(rounds_of(tape(game))):
            decision = strategy.choose_with_crowd(Random(1), crowd)
            reason = decision.reason
            if decision.throw is not strategy.choose(Random(1)).throw and decision.predicted:
                assert "new players here" in reason or "played here" in reason
            if "new players here" in reason:
                values = reason.wording.values
                said = {k: v[0].letter for k, v in values.items() if k != "hits"}
                came = [
                    (player, yours[t])
                    for player, (yours, mine) in enumerate(played)
                    for t in (range(2 if "earlier" in said else 1, 20) if n else [0])
                    if said.get("last", yours[t - 1]) == yours[t - 1]
                    and said.get("mine", mine[t - 1]) == mine[t - 1]
                    and said.get("earlier", yours[t - 2]) == yours[t - 2]
                ]
                players, throws = zip(*came, strict=True)
                assert len(set(players)) >= 10
                share = throws.count(decision.predicted.letter) / len(came)
                assert values["hits"] == round(10 * share) >= 4
                assert said.get("last", game[0][n - 1]) == game[0][n - 1]
                assert len(re.sub("rock|paper", "scissors", reason)) <= 120
                kinds.add(reason.wording.template)
            strategy.learn(recorded)
    assert len(kinds) == 4


def test_a_few_players_are_never_quoted():
    strategy, crowd = Adaptive(), crowd_of(games("S", players=4))
    for played in rounds_of("SR" * 5):
        assert "here" not in strategy.choose_with_crowd(Random(1), crowd).reason
        strategy.learn(played)


def test_one_players_many_rounds_are_a_hunch_and_no_figure():
    strategy, crowd = Adaptive(), crowd_of([*games("S", players=1), *[("R", "P")] * 4])
    reasons = []
    for played in rounds_of("SR" * 5):
        reasons.append(strategy.choose_with_crowd(Random(1), crowd).reason)
        strategy.learn(played)
    assert not any("new players" in reason for reason in reasons)
    assert crowd_reason(crowd, "SSR", Throw.SCISSORS) == (
        "I expected scissors on a hunch, from other games that I have played here."
    )


@pytest.mark.parametrize("known", ["", "SR", "SSR"])
def test_it_takes_ten_players_to_be_quoted_however_many_others_there_are(known):
    def reason(players):
        crowd = crowd_of([("S" * 20, "R" * 20)] * players)
        others = crowd_of([("P" * 20, "R" * 20)] * 50 if known else [])
        return crowd_reason(Crowd({**others.counts, **crowd.counts}), known, Throw.SCISSORS) or ""

    assert "times in 10" not in reason(9)
    assert "10 times in 10" in reason(10)


def test_a_misled_crowd_loses_no_more_than_the_guards_credit():
    crowd = crowd_of(games("RPS", players=300))
    losses = [loss_to_a_copy(crowd, 20, seed) for seed in range(60)]
    assert 7 < sum(losses) / len(losses) < OPENING_CREDIT + 20 * REFILL + 1  # with room for luck


def test_the_guard_pays_for_the_advised_throw_where_the_model_would_have_won():
    strategy, crowd = Adaptive(), crowd_of(games("S", players=300))
    strategy.learn(Round(Throw.ROCK, Throw.ROCK))
    strategy.learn(Round(Throw.SCISSORS, Throw.SCISSORS))
    before = strategy.crowd_guard.credit
    advised = strategy.choose_with_crowd(Random(0), crowd).throw
    assert advised is not strategy.choose(Random(0)).throw
    strategy.learn(Round(advised, advised.counter))
    assert strategy.crowd_guard.credit == pytest.approx(before - 1 + REFILL)


def test_a_subclass_that_chooses_for_itself_still_does():
    class Stubborn(Adaptive):
        def choose(self, rng):
            return Decision(Throw.PAPER, reason="Always.")

    assert Stubborn().choose_with_crowd(Random(0), crowd_of(games("S"))).reason == "Always."


class Follower(Strategy):
    """Beats what the crowd threw next."""

    def __init__(self):
        self.rounds = []

    def choose(self, rng):
        return Decision(Throw.SCISSORS)

    def choose_with_crowd(self, rng, crowd):
        return Decision(max(THROWS, key=crowd.after(self.rounds).get).counter)

    def learn(self, played):
        self.rounds.append(played)


class Hoarder(Follower):
    def choose_with_crowd(self, rng, crowd):
        self.rounds += self.rounds[:1]
        return super().choose_with_crowd(rng, crowd)


class Vandal(Follower):
    def choose_with_crowd(self, rng, crowd):
        crowd.counts.clear()
        return self.choose(rng)


class Mute(Follower):
    def choose_with_crowd(self, rng, crowd):
        return None


def test_the_checks_cover_the_hook():
    check_strategy(Follower)
    for faulty, words in (Hoarder, "the strategy"), (Vandal, "the crowd"), (Mute, "a Decision"):
        with pytest.raises(CheckFailed, match=words):
            check_strategy(faulty)


def test_a_plug_in_gets_the_crowd_in_its_own_process():
    entry = EntryPoint("follower", f"{__name__}:Follower", "rps.strategies")
    strategy = IsolatedRegistry([entry]).create("follower")
    strategy.learn(Round(Throw.PAPER, Throw.ROCK))
    assert strategy.choose_with_crowd(Random(0), crowd_of(games("RS"))).throw is Throw.ROCK
    assert strategy.choose(Random(0)).throw is Throw.SCISSORS


def test_replay_gives_each_person_only_those_before(tmp_path, capsys):
    def edge(people, *flags):
        rows = "".join(f"{n},{yours[:4]},{mine[:4]}\n" for n, (yours, mine) in enumerate(people))
        (tmp_path / "people.csv").write_text(f"player,human,opponent\n{rows}")
        arena(["replay", "people.csv", "-s", "adaptive", "--json", "--workers", "1", *flags])
        return json.loads(capsys.readouterr().out)["scores"][0]["edge"]["all"]["mean"]

    people = games("SSRR", players=40)
    assert edge(people[:1], "--crowd") == edge(people[:1])
    assert edge(people, "--crowd") > edge(people) + 0.4


def test_an_entry_in_a_file_gets_the_crowd_in_a_replay(tmp_path, capsys):
    imports = "from rps import THROWS, Decision, Strategy, Throw\n"
    (tmp_path / "entry.py").write_text(imports + inspect.getsource(Follower))
    (tmp_path / "people.csv").write_text("human,opponent\n" + "PP,RR\n" * 2 + "SS,RR\n" * 2)
    arena(["replay", "people.csv", "-s", "entry.py", "--json", "--workers", "1", "--crowd"])
    [score] = json.loads(capsys.readouterr().out)["scores"]
    assert score["edge_by_round"] == [(0 + 1 + 0 + 0) / 4, (0 + 1 - 1 + 1) / 4]
