import logging
import os
from pathlib import Path

import pytest

from bot.cli import main
from bot.envfile import MAX_BYTES, read_env_file
from bot.errors import UsageError
from bot.settings import NAMES, Settings
from strategies import DEFAULT
from tests.support import ROOT, rps_bot

TOKEN = "not-real.just-a-test.token_0123456789"
CLEAN = f"DISCORD_TOKEN={TOKEN}\nRPS_STRATEGY=random\nRPS_DATA_DIR=donn\xe9es\n"
SAVED_AS = {
    **{code: CLEAN.encode(code) for code in ("utf-8", "utf-8-sig", "utf-16", "cp1252")},
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "quotes": CLEAN.replace("=", '="').replace("\n", '"\n').encode(),
    "curly quotes": CLEAN.replace("=", "=\u201c").replace("\n", "\u201d\n").encode(),
    "export": "".join(f"export {line}\n" for line in CLEAN.splitlines()).encode(),
    "spaces": CLEAN.replace("=", " = ").replace("\n", "  \n\n  ").encode(),
    "comments": CLEAN.replace("\n", " # note\n# RPS_STRATEGY=markov\n").encode(),
    "Bot prefix": CLEAN.replace(TOKEN, f"Bot {TOKEN}").encode(),
    "case": CLEAN.replace("RPS_STRATEGY=random", "rps_strategy=Random").encode(),
    "another program's line": ('OTHER="unclosed\n' + CLEAN).encode(),
}


@pytest.mark.parametrize("variant", SAVED_AS)
def test_env_file_as_any_editor_saves_it(variant):
    Path(".env").write_bytes(SAVED_AS[variant])
    settings = Settings.load()
    assert (settings.token(), settings.opponents().default) == (TOKEN, "random")
    assert settings.data_dir() == Path("donn\xe9es").resolve()


def read(data):
    Path(".env").write_bytes(data)
    return read_env_file(Path(".env"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("folder", ["d", "é", "ÄÖÜ", "€", "я", "Игры", "石", "🎲"])
def test_a_very_short_file_names_its_folder_in_any_script(folder, encoding):
    """A wrong guess would start the bot on an empty folder. Odd and even lengths differ."""
    for text in (f"RPS_DATA_DIR={folder}", f"RPS_DATA_DIR={folder}\n"):
        assert read(text.encode(encoding)) == {"RPS_DATA_DIR": folder}
        assert read(f"# {folder}\n{text}".encode(encoding)) == {"RPS_DATA_DIR": folder}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("above", ["#-=-=-=-#|||<<>>|||#", "# coding: latin-1", "DB=charset=utf8"])
def test_symbols_and_talk_of_encodings_change_nothing(above, encoding):
    values = {"RPS_DATABASE_URL": "postgresql://u:%40$!^&*~@h/d", "RPS_DATA_DIR": "Größe €"}
    text = above + "".join(f"\n{name}={value}" for name, value in values.items())
    assert read(text.encode(encoding)) == values


@pytest.mark.parametrize(
    "comment",
    [b"\x81", b"\xff", "Настройки".encode("cp1251"), "じゃんけん、設定。".encode("shift_jis") * 5],
    ids=["in no code page of Windows", "not UTF-8", "cp1251", "Shift JIS"],
)
def test_stray_bytes_in_a_comment_do_no_harm(comment):
    for end in (b"", b"\n"):
        assert read(b"# " + comment + b"\nRPS_STRATEGY=random" + end) == {"RPS_STRATEGY": "random"}


@pytest.mark.parametrize("data", [b"", b"\n", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_a_file_with_no_text_sets_nothing(data):
    assert read(data) == {}


@pytest.mark.parametrize(
    "data",
    [CLEAN.encode("utf-16-le"), CLEAN.encode("utf-16")[:-1], b"A=1\n" + CLEAN.encode("utf-16")],
    ids=["UTF-16 with no mark", "cut short", "two encodings"],
)
def test_a_file_that_does_not_read_as_text_stops_the_start(data):
    with pytest.raises(UsageError, match=r"^\.env does not read as text; save it again as UTF-8"):
        read(data)


@pytest.mark.parametrize("first", ["one", 'say \\"one\\"'])
def test_a_line_inside_another_names_quotes_is_no_setting(first, capsys):
    text = f'NOTE="{first}\nRPS_STRATEGY=markov\nthree"\nRPS_DATA_DIR=d'
    assert read(text.encode()) == {"RPS_DATA_DIR": "d"}
    assert "ignoring RPS_STRATEGY in .env" in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        'RPS_DATA_DIR=first\nRPS_DATA_DIR="hidden',
        'OTHER="unclosed\nRPS_DATA_DIR="hidden"',
        'OTHER="unclosed\nRPS_DATA_DIR=hidden\nLAST="closed"',
        '\nRPS_DATA_DIR="hidden\nRPS_STRATEGY=markov"',
        "\nRPS_DATA_DIR=\u201chidden",
        "\nRPS_DATA_DIR: hidden",
    ],
)
def test_a_setting_that_cannot_be_read_is_named_without_its_value(text):
    with pytest.raises(UsageError, match=r"^RPS_DATA_DIR on line 2 of \.env") as caught:
        read(text.encode())
    assert "hidden" not in str(caught.value)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ('"C:\\new\\"', "C:\\new\\"),
        ("'\\\\server\\rps'", "\\\\server\\rps"),
        ("Ann\u2019s bot", "Ann\u2019s bot"),
        ("\u2018Ann\u2019s #1\u2019 # Bo\u2019s", "Ann\u2019s #1"),
    ],
)
def test_a_path_keeps_its_backslashes_and_apostrophes(typed, value):
    assert read(f"set rps_data_dir={typed}".encode()) == {"RPS_DATA_DIR": value}


def test_the_file_is_read_up_to_its_limit():
    data = "\nRPS_DATA_DIR=é".encode("cp1252").rjust(MAX_BYTES, b"#")
    assert read(data) == {"RPS_DATA_DIR": "é"}
    with pytest.raises(UsageError, match="over 1 MB"):
        read(data + b"\n")


def test_an_unreadable_line_is_named_and_never_logged(caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(UsageError, match=r"^DISCORD_TOKEN on line 2 of \.env is unreadable"):
        read(f'\nDISCORD_TOKEN="{TOKEN}'.encode())
    assert TOKEN not in caplog.text
    assert [record for record in caplog.records if record.levelno > logging.DEBUG] == []
    assert logging.getLogger("dotenv").level == logging.NOTSET


def test_backslashes_and_dollars_in_a_path_stay():
    Path(".env").write_text('RPS_DATA_DIR="new\\table${HOME}"')
    assert Settings.load().data_dir() == Path("new\\table${HOME}").resolve()


def test_a_flag_beats_the_environment_which_beats_the_file(monkeypatch):
    Path(".env").write_text("RPS_STRATEGY=\nRPS_DATA_DIR= # unset")
    assert Settings.load().opponents().default.startswith(DEFAULT)
    assert Settings.load().data_dir() == Path("data").resolve()
    Path(".env").write_text("RPS_STRATEGY=random")
    monkeypatch.setenv("RPS_STRATEGY", "")
    assert Settings.load().opponents().default == "random"
    monkeypatch.setenv("RPS_STRATEGY", "markov")
    assert Settings.load().opponents().default == "markov:n=3"
    assert Settings.load().opponents("sequence:n=4").default == "sequence:n=4"


def test_the_example_explains_each_setting_and_holds_a_placeholder():
    example = (ROOT / ".env.example").read_text()
    assert all(f"\n{name}=" in example for name in NAMES)
    Path(".env").write_text(example)
    with pytest.raises(UsageError, match="placeholder"):
        Settings.load().token()


def test_a_misspelt_setting_is_pointed_out(capsys):
    Path(".env").write_text("RPS_STRATGY=random")
    Settings.load()
    assert "did you mean RPS_STRATEGY" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "DISCORD_TOKEN is not set"),
        ("DISCORD_TOKEN=your-token-here", "DISCORD_TOKEN is still the placeholder"),
        ("DISCORD_TOKEN=123456789012345678", "DISCORD_TOKEN is an application id"),
        ("DISCORD_TOKEN=aClientSecretWithNoDots", "DISCORD_TOKEN is not a bot token"),
        ('DISCORD_TOKEN="aClientSecretWithNoDots', "DISCORD_TOKEN on line 1"),
        ("RPS_STRATEGY=markof", "RPS_STRATEGY: no strategy is called 'markof'; use one of: markov"),
        ("RPS_DATA_DIR=.env", "RPS_DATA_DIR"),
    ],
)
def test_a_wrong_setting_gets_one_line(line, message, capsys):
    """A rejected token is among the process tests."""
    Path(".env").write_text(line)
    assert main(["run"]) == 2
    [output] = "".join(capsys.readouterr()).splitlines()
    assert message in output
    assert "aClientSecret" not in output
    assert ("make demo" in output) == ("TOKEN is" in message)
    assert not Path("data").exists()


@pytest.mark.parametrize("text", ["random markov", "random;markov", "['random', 'markov']"])
def test_opponents_listed_in_another_way_are_told_to_use_commas(text):
    with pytest.raises(UsageError, match=r"^RPS_OPPONENTS: .*with commas between"):
        Settings({"RPS_OPPONENTS": text}).opponents()


@pytest.mark.parametrize("ids", ["0,1,3", "3, 0, 1", "0-1,3"])
def test_shard_ids_are_a_list_with_commas(ids):
    values = {"RPS_SHARD_COUNT": "4", "RPS_SHARD_IDS": ids, "RPS_DATABASE_URL": "postgresql:///x"}
    assert Settings(values).shards() == (4, [0, 1, 3])


@pytest.mark.parametrize(
    ("count", "ids"),
    [("0", None), ("two", None), (None, "0"), ("2", "2"), ("2", "1-0"), ("2", ","), ("2", "0 1")],
)
def test_wrong_shards_are_named(count, ids):
    values = {"RPS_SHARD_COUNT": count, "RPS_SHARD_IDS": ids, "RPS_DATABASE_URL": "postgresql:///x"}
    with pytest.raises(UsageError, match="RPS_SHARD_"):
        Settings({name: value for name, value in values.items() if value}).shards()


@pytest.mark.parametrize(
    "template",
    [
        "mysql://rps:hidden@{host}/x",
        "postgresql://rps:hidden/more@{host}/x",
        "postgresql://rps:hid@den@{host}/x",
        "postgresql://rps:hidden@{host}/x?sslmode=never",
        "postgresql://rps:hidden@{host}/no_such_database",
    ],
)
def test_a_wrong_database_gets_one_line_without_the_password(database_url, monkeypatch, template):
    host = database_url.split("/")[2].partition("@")[2]
    monkeypatch.setenv("RPS_DATABASE_URL", template.format(host=host))
    result = rps_bot("check")
    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert "RPS_DATABASE_URL" in line
    assert "hid" not in line


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("", "UTC"),
        ("utc", "UTC"),
        ("Europe\\Paris", "Europe/Paris"),
        ("America/New_York", "America/New_York"),
        ('"america/new york"', "America/New_York"),
        ("'AMERICA/ARGENTINA/BUENOS_AIRES'", "America/Argentina/Buenos_Aires"),
    ],
)
def test_a_time_zone_is_read_in_any_case_and_in_quotes(typed, zone, monkeypatch):
    Path(".env").write_text(f"RPS_TIMEZONE={typed}")
    assert str(Settings.load().calendar().zone) == zone
    Path(".env").unlink()
    monkeypatch.setenv("RPS_TIMEZONE", typed)
    assert str(Settings.load().calendar().zone) == zone


@pytest.mark.parametrize(
    ("typed", "example"),
    [
        *(
            (typed, "America/New_York or Europe/Berlin")
            for typed in ("EST", "CET", "UTC+2", "GMT+2", "+02:00", "America", "/etc/localtime")
        ),
        ("/usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo"),
        ("Europe/Lisbonn", "Europe/Lisbon"),
        ("Sao Paulo", "America/Sao_Paulo"),
    ],
)
def test_a_wrong_time_zone_is_told_how_to_write_one(typed, example):
    with pytest.raises(UsageError, match=f"^RPS_TIMEZONE: .* Area/City, such as {example}, or"):
        Settings({"RPS_TIMEZONE": typed}).calendar()


@pytest.mark.parametrize("command", ["run", "play"])
def test_a_wrong_time_zone_stops_the_start_with_one_line(command):
    result = rps_bot(command, env=os.environ | {"RPS_TIMEZONE": "EST"})
    [line] = result.stderr.splitlines()
    assert (result.returncode, "RPS_TIMEZONE: cannot use 'EST'" in line) == (2, True)
    assert not Path("data").exists()
