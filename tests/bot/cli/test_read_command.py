from tests.rps.scripts import dice, loop, played, stored, then
from tests.support import rps_bot

OFFER = "Type `read`"


def test_the_terminal_offers_the_read_at_round_20_and_stats_agrees():
    output = rps_bot("play", "-r", stdin="r r p p s s " * 7 + "read stats").stdout
    before, after = output.split(OFFER)
    assert "Round 20:" in before
    assert "Round 21:" not in before
    _, read, stats = after.split("  I can read you.")
    read = read.partition("  42 rounds")[0]
    assert "rock, rock, paper, paper, scissors, scissors in a loop" in read
    assert "Break the loop" in read
    assert "rounds 1 to 42" in read
    assert stats.startswith(read)
    assert read in rps_bot("stats").stdout


def test_the_end_of_a_match_offers_the_read_once():
    output = rps_bot("play", "-r", "--seed", 1, "--first-to", 1, stdin="r " * 12).stdout
    assert output.count(OFFER) == 1
    assert output.index("the match.") < output.index(OFFER)


def test_the_terminal_and_stats_tell_of_a_dropped_habit():
    record = played(then(loop("R"), 100, dice), 200)
    throws = "\n".join(record.recent.player)
    output = rps_bot("play", "-r", stdin=f"{throws}\nread").stdout
    for text in output, rps_bot("stats").stdout:
        assert 'You have dropped a tell. It was: "You favour rock: 100 times out of 100."' in text
        assert "less often" not in text


async def test_the_list_of_everyone_leaves_only_the_band_out_of_the_figures(tinydb):
    await stored(tinydb, played(loop("RPS"), 60), 42)
    everyone = set(rps_bot("stats").stdout.splitlines())
    figures, _frequencies = rps_bot("stats", 42).stdout.split("\n\n")
    one = set(figures.splitlines())
    assert everyone < one
    assert one - everyone == {"  You are easier to read than most people in a study of this game."}
