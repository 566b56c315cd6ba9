"""Puzzles in the terminal."""

from bot.terminal.puzzles import TerminalPuzzles
from tests.rps.puzzles.playing import PLAYER, play
from tests.support import rps_bot


def test_the_terminal_plays_both_modes_and_resumes():
    first = rps_bot("play", "-r", stdin="hint daily r p hint verify back s ladder r give-up").stdout
    for text in ("Type `daily` or", "You R P", "Hint: ", "Round 2: proven", "My rule: I always"):
        assert text in first
    again = rps_bot("play", "-r", stdin="daily" + " s" * 28 + " stats").stdout
    for text in ("Round 3 of 30", "Finished.", "1 hint, 1 day in a row", "Rule 1: ", "1 round:"):
        assert text in again


async def test_the_terminal_marks_and_names_a_change_of_rule(quick_game, capsys):
    puzzles = quick_game.puzzles
    board = await play(puzzles, await puzzles.daily(PLAYER), "W" * 10)
    terminal = TerminalPuzzles(puzzles, PLAYER)
    for command in ("daily", "hint"):
        await terminal.takes(command)
    printed = capsys.readouterr().out
    assert f"Bot {' '.join(board.history.bot)} |\n" in printed
    assert f'You cracked rule 1! A new one begins. It was: "{board.ended_rules[0][0]}"' in printed
    assert "Hint: This rule is a loop" in printed
