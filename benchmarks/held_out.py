"""Fits `adaptive` without some of the recorded people, so that they can be read as strangers."""

from collections.abc import Sequence

from arena.logs.recordings import Recording
from arena.training.fitting import fit
from arena.training.recipe import (
    Practice,
    Settings,
    assign_folds,
    from_practice,
    from_recording,
    plan_fit_on_people,
)
from strategies.adaptive.weights import Weights, load

_PRACTICE_GAMES = 500


def weights_without(people: Sequence[Recording], count: int = 3) -> list[Weights]:
    """Fits weights without each person. The net for programs has seen nobody, so it stays."""
    programs, settings = load().programs, Settings([], count, effort=1, seed=0, workers=1)
    practised = Weights(programs, programs)
    practice = [from_practice(Practice(practised, None, seed)) for seed in range(_PRACTICE_GAMES)]
    examples = [from_recording(person) for person in people]
    folds = assign_folds(people, count, settings.seed)
    fitted = []
    for fold in range(count):
        others = [example for example, own in zip(examples, folds, strict=True) if own != fold]
        fitted.append(Weights(fit(plan_fit_on_people(others, practice, settings, fold)), programs))
    return [fitted[fold] for fold in folds]
