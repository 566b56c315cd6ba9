"""Keeps each released name working at its old path, without a stub in its old place.

The project's own code uses none of these. A target is imported only when its alias is used.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# A released `module` or `module:name`, and where it is now. Outside `bot`, the legacy package goes
# by the name `rps_bot.legacy`, which a program's own `bot.py` cannot hide.
ALIASES = {
    "arena.attacks": "arena.opponents.attacks",
    "arena.errors:missing_extra": "rps.extras:missing_extra",
    "arena.habits": "arena.opponents.habits",
    "arena.people": "arena.opponents.people",
    "arena.players": "arena.opponents.scripted",
    "arena.recordings": "arena.logs.recordings",
    "arena.roshambo": "arena.opponents.roshambo",
    "arena.roster": "arena.opponents.roster",
    "arena.training.lessons:SITTING": "arena.training.lessons:PRACTICE_ROUNDS",
    "arena.training.pupils": "arena.training.practice_players",
    "arena.training.pupils:Pupil": "arena.training.practice_players:PracticePlayer",
    "arena.training.recipe:SITTING": "arena.training.lessons:PRACTICE_ROUNDS",
    "bot.chat.answers": "bot.chat.sending.answers",
    "bot.chat.answers:Answers.give": "bot.legacy.buttons:give",
    "bot.chat.answers:Work": "bot.legacy.buttons:Work",
    "bot.chat.answers:explain": "bot.chat.sending.failures:explain",
    "bot.chat.board:StartButton": "bot.legacy.buttons:StartButton",
    "bot.chat.board:ThrowButton": "bot.legacy.buttons:ThrowButton",
    "bot.chat.buttons:GameButton": "bot.legacy.buttons:GameButton",
    "bot.chat.buttons:start_id": "bot.chat.ui.navigation:start_id",
    "bot.chat.buttons:visit_of": "bot.chat.request:visit_of",
    "bot.chat.chart": "bot.chat.ui.chart",
    "bot.chat.chart:draw_chart": "bot.legacy.stats:draw_chart",
    "bot.chat.duel:DuelButton": "bot.legacy.buttons:DuelButton",
    "bot.chat.help:opponent_screen": "bot.chat.opponent:opponent_screen",
    "bot.chat.help:server_default_screen": "bot.chat.opponent:server_default_screen",
    "bot.chat.help:suggestions": "bot.chat.opponent:suggestions",
    "bot.chat.leaderboard:leaderboard_screen": "bot.legacy.leaderboards:leaderboard_screen",
    "bot.chat.privacy:ForgetButton": "bot.legacy.buttons:ForgetButton",
    "bot.chat.screen": "bot.chat.ui.screen",
    "bot.chat.wire": "bot.chat.sending.wire",
    "bot.reports": "bot.host.reports",
    "bot.terminal:HELP": "bot.terminal.game:HELP",
    "bot.terminal:PLAYER": "bot.terminal.game:PLAYER",
    "bot.terminal:Terminal": "bot.terminal.game:Terminal",
    "bot.terminal:play": "bot.terminal.game:play",
    "bot.upkeep": "bot.host.upkeep",
    "bot.words": "bot.text.words",
    "bot.words:SEQUENCE_KEY": "bot.legacy.stats:SEQUENCE_KEY",
    "bot.words:opponent": "bot.legacy.stats:opponent_of",
    "bot.words:predictability": "bot.legacy.stats:predictability",
    "bot.words:sequences": "bot.legacy.stats:sequences",
    "bot.words:tells": "bot.legacy.stats:tell_lines",
    "rps.board": "rps.services.board",
    "rps.cache": "rps.services.cache",
    "rps.duel": "rps.rules.duels",
    "rps.duels": "rps.services.duels.duel_service",
    "rps.duels:Damaged": "rps.errors:Damaged",
    "rps.duels:Duels": "rps.services.duels.duel_service:DuelService",
    "rps.export": "rps.records.export",
    "rps.export:export_player": "rps_bot.legacy.stores:export_player",
    "rps.game": "rps.services.game",
    "rps.habits": "rps.rules.habits",
    "rps.history": "rps.rules.history",
    "rps.learner": "rps.services.learning.learner",
    "rps.learners": "rps.services.learning.learner_pool",
    "rps.learners:Learners": "rps.services.learning.learner_pool:LearnerPool",
    "rps.ledger": "rps.services.ledger",
    "rps.locks": "rps.services.scheduling.locks",
    "rps.matches": "rps.rules.matches",
    "rps.opponents": "rps.services.opponents",
    "rps.ranking": "rps.rules.rankings",
    "rps.ranking:Leaderboard": "rps_bot.legacy.leaderboards:Leaderboard",
    "rps.ranking:PROVISIONAL_BELOW": "rps_bot.legacy.leaderboards:PROVISIONAL_BELOW",
    "rps.ranking:Place": "rps_bot.legacy.leaderboards:Place",
    "rps.ranking:UNRANKED_AFTER_CHANGE": "rps_bot.legacy.leaderboards:UNRANKED_AFTER_CHANGE",
    "rps.ranking:leaderboard": "rps_bot.legacy.leaderboards:leaderboard",
    "rps.ranking:rating": "rps_bot.legacy.leaderboards:rating",
    "rps.record": "rps.records.player",
    "rps.record:PlayerRecord.but": "rps_bot.legacy.stores:record_but",
    "rps.record:PlayerRecord.noting": "rps_bot.legacy.stores:record_noting",
    "rps.seals": "rps.rules.seals",
    "rps.servers": "rps.services.server_service",
    "rps.servers:Servers": "rps.services.server_service:ServerService",
    "rps.servers:Servers.leaderboard": "rps_bot.legacy.leaderboards:server_leaderboard",
    "rps.store": "rps.records.store",
    "rps.store:ServerSettings": "rps.records.server:ServerSettings",
    "rps.store:Store.duels": "rps_bot.legacy.stores:stored_duels",
    "rps.store:Store.load_duel": "rps_bot.legacy.stores:load_duel",
    "rps.store:Store.load_server": "rps_bot.legacy.stores:load_server",
    "rps.store:Store.save_duel": "rps_bot.legacy.stores:save_duel",
    "rps.store:Store.save_server": "rps_bot.legacy.stores:save_server",
    "rps.store:Store.servers": "rps_bot.legacy.stores:stored_servers",
    "rps.strategy:Throw": "rps.rules.throws:Throw",
    "rps.tally": "rps.rules.tallies",
    "rps.tells": "rps.rules.tells",
    "rps.tells:throws_after": "rps_bot.legacy.stats:throws_after",
    "rps.throws": "rps.rules.throws",
    "storage.backup": "storage.transfer.backup",
    "storage.disk_queue": "storage.folder.disk_queue",
    "storage.documents:FORMAT_VERSION": "rps_bot.legacy.stores:FORMAT_VERSION",
    "storage.documents:from_document": "rps_bot.legacy.stores:from_document",
    "storage.documents:to_document": "rps_bot.legacy.stores:to_document",
    "storage.duel_files": "storage.folder.document_files",
    "storage.duel_files:delete_all": "rps_bot.legacy.stores:delete_duel_files",
    "storage.duel_files:keys": "rps_bot.legacy.stores:duel_file_keys",
    "storage.duel_files:save": "rps_bot.legacy.stores:save_duel_file",
    "storage.items": "storage.transfer.items",
    "storage.items:KINDS": "rps_bot.legacy.stores:ITEM_TYPES",
    "storage.items:ServerSettings": "rps.records.server:ServerSettings",
    "storage.items:continues": "rps_bot.legacy.stores:continues",
    "storage.items:without_secrets": "rps_bot.legacy.stores:without_secrets",
    "storage.layout": "storage.folder.layout",
    "storage.layout:Layout.duel": "rps_bot.legacy.stores:duel_path",
    "storage.layout:Layout.duel_keys": "rps_bot.legacy.stores:duel_keys",
    "storage.layout:Layout.pointer": "rps_bot.legacy.stores:duel_pointer",
    "storage.layout:Layout.pointers": "rps_bot.legacy.stores:duel_pointers",
    "storage.layout:Layout.server": "rps_bot.legacy.stores:server_path",
    "storage.layout:Layout.servers": "rps_bot.legacy.stores:server_keys",
    "storage.mend": "storage.transfer.mend",
    "storage.move": "storage.transfer.move",
    "storage.postgres_schema": "storage.postgres.schema",
    "storage.postgres_store:ServerSettings": "rps.records.server:ServerSettings",
    "storage.ranking_index": "storage.folder.ranking_index",
    "storage.tinydb_file": "storage.folder.tinydb_file",
    "storage.tinydb_file:load": "rps_bot.legacy.stores:load_file",
    "storage.tinydb_file:save": "rps_bot.legacy.stores:save_file",
    "storage.tinydb_store:ServerSettings": "rps.records.server:ServerSettings",
    "strategies.adaptive.reasons:Context": "strategies.adaptive.contexts:Context",
    "strategies.adaptive.reasons:Fact": "strategies.adaptive.contexts:Fact",
    "strategies.adaptive.reasons:HABITS": "strategies.adaptive.contexts:HABITS",
    "strategies.adaptive.reasons:WINDOW": "strategies.adaptive.evidence:WINDOW",
    "strategies.adaptive.reasons:value": "strategies.adaptive.contexts:value",
    "strategies.counting:Counting._own_reason": "rps_bot.legacy.reasons:counting_own_reason",
    "strategies.counting:Counting.evidence": "rps_bot.legacy.reasons:counting_evidence",
    "strategies.counting:Counting.situation": "rps_bot.legacy.reasons:counting_situation",
    "strategies.counting:describe_tape": "rps_bot.legacy.reasons:describe_tape",
    "strategies.counting:guess": "rps_bot.legacy.reasons:guess",
    "strategies.markov:Markov.situation": "rps_bot.legacy.reasons:markov_situation",
    "strategies.multi_sequence:MultiSequence.situation": "rps_bot.legacy.reasons:tape_situation",
    "strategies.multi_sequence:describe_tape": "rps_bot.legacy.reasons:describe_tape",
    "strategies.multi_sequence:guess": "rps_bot.legacy.reasons:guess",
    "strategies.sequence:Sequence.situation": "rps_bot.legacy.reasons:tape_situation",
    "strategies.sequence:describe_tape": "rps_bot.legacy.reasons:describe_tape",
}


def install() -> None:
    sys.meta_path.insert(0, _Finder())
    for name in _RELEASED_NAMES.keys() & sys.modules.keys():
        if _is_ours(name, getattr(sys.modules[name], "__file__", None)):
            _add_released_names(sys.modules[name])


def _is_ours(module: str, location: str | None) -> bool:
    """Whether a file or folder is in our package of that name. A host may have its own `bot`."""
    package = Path(__file__).resolve().parents[1] / module.partition(".")[0]
    return location is not None and Path(location).resolve().is_relative_to(package)


def _by_module() -> dict[str, dict[str, str]]:
    """For each module of today, the released names that it lacks, and their targets."""
    found: dict[str, dict[str, str]] = {}
    for old, target in ALIASES.items():
        module, _, name = old.partition(":") if ":" in old else old.rpartition(".")
        found.setdefault(ALIASES.get(module, module), {})[name] = target
    return found


_RELEASED_NAMES = _by_module()


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in ALIASES and any(_is_ours(name, folder) for folder in path or ()):
            return ModuleSpec(name, _MovedModule())
        spec = PathFinder.find_spec(name, path) if name in _RELEASED_NAMES else None
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        if not _is_ours(name, spec.origin):
            return None
        spec.loader = _WithReleasedNames(name, spec.loader.path)
        return spec


class _MovedModule(Loader):
    def exec_module(self, module: ModuleType) -> None:
        # The very same module, so that patching it by either path has the same effect.
        sys.modules[module.__name__] = import_module(ALIASES[module.__name__])


class _WithReleasedNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _add_released_names(module)


class _Member:
    """A class's released method or property."""

    def __init__(self, target: str) -> None:
        self._target = target

    def __get__(self, instance: object, owner: type) -> Any:
        return resolve_name(self._target).__get__(instance, owner)


def _add_released_names(module: ModuleType) -> None:
    targets = _RELEASED_NAMES[module.__name__]

    def look_up(name: str) -> Any:
        if name == "__all__":  # or `import *` would take only what the module itself has
            moved = [old for old, target in targets.items() if ":" in target and "." not in old]
            return [known for known in (*vars(module), *moved) if not known.startswith("_")]
        if name not in targets:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return resolve_name(targets[name])

    vars(module)["__getattr__"] = look_up
    for name, target in targets.items():
        owner, _, member = name.rpartition(".")
        if owner and hasattr(module, owner):
            setattr(getattr(module, owner), member, _Member(target))
