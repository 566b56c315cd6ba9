"""Keeps each server's choice of channel, and works out its morning post."""

from rps.records.store import Store
from rps.services.member_service import MemberService
from rps.services.puzzle_service import PuzzleService


class PostService:
    def __init__(self, store: Store, members: MemberService, puzzles: PuzzleService) -> None:
        self._store = store
        self._members = members
        self._puzzles = puzzles
