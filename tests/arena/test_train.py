import json
from dataclasses import fields, replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from PIL import Image

from arena.cli import main
from arena.logs.recordings import Recording
from arena.opponents import roshambo
from arena.training import recipe
from arena.training.fitting import Fit, Source, first_net, fit, loss_and_gradient
from arena.training.recipe import Practice, from_practice, from_recording
from strategies import create
from strategies.adaptive.evidence import INPUTS
from strategies.adaptive.model import Model
from strategies.adaptive.weights import Net, Weights, load

QUICK = "train people.csv --no-bots --effort 1 --folds 2"


def person(seed, rounds=20):
    """Someone who throws at random, but for always answering rock with scissors."""
    rng = Random(seed)
    bot = "".join(rng.choices("RPS", k=rounds))
    human = "".join("S" if last == "R" else rng.choice("RPS") for last in "P" + bot[:-1])
    return Recording(str(seed), human, bot)


@pytest.fixture
def arena(capsys, monkeypatch):
    rows = (f"{one.human},{one.opponent}\n" for one in map(person, range(4)))
    Path("people.csv").write_text("human,opponent\n" + "".join(rows))
    monkeypatch.setattr(recipe, "GENERATIONS", ((1, 100), (1, 100)))
    monkeypatch.setattr(recipe, "PRACTICE_PLAYERS", 100)
    monkeypatch.setattr(recipe, "STEPS_ON_PEOPLE", 100)

    def run(line):
        status = main(line.split())
        out, err = capsys.readouterr()
        return status, out, err.rpartition("\r")[2]

    return run


def test_the_gradient_is_the_slope_of_the_loss():
    rng = np.random.default_rng(0)
    net = first_net(rng)
    net = replace(net, rate=net.rate * 5)
    batch = (
        rng.normal(size=(12, 2, 3, INPUTS)).astype(np.float32),
        np.eye(3, dtype=np.float32)[rng.integers(3, size=(12, 2))],
        rng.random((12, 2), np.float32),
        rng.choice(np.float32([0, 1.5]), (2, len(net.output))),
    )
    _, gradient = loss_and_gradient(net, *batch)
    for name in (field.name for field in fields(Net)):
        slope = getattr(gradient, name)
        nudge = 1e-3 * slope / np.linalg.norm(slope)
        up, down = (
            loss_and_gradient(replace(net, **{name: getattr(net, name) + by}), *batch)[0]
            for by in (nudge, -nudge)
        )
        assert (up - down) / 2 == pytest.approx((slope * nudge).sum(), rel=0.02), name


@pytest.mark.parametrize("name", ["people", "programs"])
def test_training_fits_the_very_model_that_plays(name):
    net = getattr(load(), name)
    model, inputs, thrown, loss = Model(Weights(net, net)), [], [], 0.0
    for played in person(0, 80).rounds():
        inputs.append(model.evidence.inputs)
        thrown.append(played.opponent.number)
        loss -= np.log(model.chances[played.opponent.number])
        model.learn(played.opponent.number, played.own.number)
    ones = np.ones((80, 1), np.float32), np.ones((1, len(net.output)), np.float32)
    batch = np.array(inputs)[:, None], np.eye(3, dtype=np.float32)[thrown][:, None], *ones
    assert loss_and_gradient(net, *batch)[0] == pytest.approx(loss, rel=1e-4)


def test_a_fit_learns_what_the_people_have_in_common():
    start = first_net(np.random.default_rng(0))
    sources = [Source([from_recording(person(seed)) for seed in range(60)], 16)]
    fitted = fit(Fit(start, sources, span=20, steps=120, pace=0.02, shrink=0.1, dropout=0, seed=0))
    chances = []
    for net in (start, fitted):
        model = Model(Weights(net, net))
        model.learn(1, 0)
        chances.append(model.chances[2])
    assert chances[0] < 0.4 < 0.7 < chances[1]


def test_nobody_is_replayed_with_weights_that_were_fitted_on_them(arena, monkeypatch):
    # Each person has a length of their own, which tells their examples apart.
    people = [person(seed, 10 + seed) for seed in range(6)] + [person(0, 10)]
    fitted_on, replayed = {}, []

    def spy_fit(plan):
        net = replace(plan.start)
        fitted_on[net] = {len(one.thrown) for source in plan.sources for one in source.examples}
        return net

    def spy_using(weights, using=recipe.Adaptive.using):
        replayed.append(fitted_on[weights.people] | fitted_on[weights.programs])
        return using(weights)

    monkeypatch.setattr(recipe, "fit", spy_fit)
    monkeypatch.setattr(recipe.Adaptive, "using", spy_using)
    final, _ = recipe.train(people, recipe.Settings([], folds=3, effort=0.01, seed=0, workers=1))
    assert [len(one) in seen for one, seen in zip(people, replayed, strict=True)] == [False] * 7
    assert fitted_on[final.people] >= set(map(len, people))


def test_the_seed_alone_decides_the_weights(arena):
    runs = {"a": "--workers 1", "b": "--workers 2", "c": "--workers 1 --seed 1"}
    reports = [json.loads(arena(f"{QUICK} --json --out {o} {f}")[1]) for o, f in runs.items()]
    alone, shared, other = (Path(name).read_bytes() for name in runs)
    assert alone == shared != other
    assert reports[0]["validation"] == reports[1]["validation"]
    assert reports[0]["validation"]["people.csv"]["people"] == 4


def test_it_prints_a_table_draws_a_plot_and_leaves_weights_that_play(arena):
    status, out, _ = arena(f"{QUICK} --workers 1 -s markov --plot plot.png")
    assert status == 0
    assert all(words in out for words in ("adaptive, held out", "markov:n=3", "without the bots"))
    assert Image.open("plot.png").width > 500
    assert sorted(path.name for path in Path().iterdir()) == [
        "adaptive.npz",
        "people.csv",
        "plot.png",
    ]
    assert (
        create(out.split()[-1]).choose(Random(0)).forecast
        != create("adaptive").choose(Random(0)).forecast
    )


def test_one_person_is_fitted_without_cross_validation(arena):
    Path("people.csv").write_text("human,opponent\nR,P\n")
    Path("adaptive.npz").write_text("old")
    status, out, _ = arena(f"{QUICK} --workers 1 --json --force")
    assert (status, json.loads(out)["validation"]) == (0, {})
    assert Path("adaptive.npz").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--out people.csv", "--force"),
        ("--out .", "is a folder"),
        ("--out nowhere/a.npz", "cannot write"),
        (f"--out {'a' * 300}", "cannot write"),
        ("--folds 0", "from 1 to 20"),
        ("--folds 1 --plot a.png", "two folds"),
        ("-s markof", "markov"),
    ],
)
def test_bad_input_is_refused_before_any_work(arena, monkeypatch, flags, words):
    monkeypatch.setattr("arena.training.command.train", lambda *_: pytest.fail("it began to train"))
    status, out, err = arena(f"{QUICK} {flags}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


@pytest.mark.skipif(not roshambo.bot_names(), reason=roshambo.INSTALL)
def test_practice_against_a_bot_records_its_throws():
    example = from_practice(Practice(load(), "rockbot", seed=0))
    assert example.thrown.tolist() == [0] * roshambo.GAME_LENGTH


def test_the_folds_are_also_replayed_with_the_crowd(arena):
    rows = "".join(f"SSRR,{person(seed, 4).opponent}\n" for seed in range(40))
    Path("people.csv").write_text(f"human,opponent\n{rows}")
    _, out, _ = arena(f"{QUICK} --crowd --json --workers 1")
    scores = json.loads(out)["validation"]["people.csv"]["scores"]
    assert [score["player"] for score in scores] == [
        "adaptive, held out, with the crowd",
        "adaptive, held out",
    ]
    assert scores[1]["behind_best"]["low"] > 0
