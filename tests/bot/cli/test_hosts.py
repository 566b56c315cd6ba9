"""Secrets in files, platforms' disks, and advice that fits how the bot was installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bot.errors import UsageError
from bot.host import upkeep
from bot.settings import Settings
from bot.stores import folder_warnings, open_to_write
from rps.errors import missing_extra
from storage.tinydb_store import TinyDBStore
from tests.support import ROOT, new_game, throw_all

TOKEN = "not-real.just-a-test.token_0123456789"
URL = "postgresql://rps:pa$$word@127.0.0.1/rps"


@pytest.mark.parametrize(
    ("form", "encoding"),
    [("{1}", "ascii"), ("{1}\r\n", "utf-16"), ('\n "{1}" \n\n', "utf-8-sig"), ("{}={}\n", "ascii")],
)
def test_secrets_come_from_files_and_are_redacted(monkeypatch, form, encoding):
    Path("token").write_bytes(form.format("DISCORD_TOKEN", TOKEN).encode(encoding))
    Path("url").write_bytes(form.format("RPS_DATABASE_URL", URL).encode(encoding))
    Path(".env").write_text("DISCORD_TOKEN_FILE=token\nRPS_DATABASE_URL=postgresql:///beaten")
    monkeypatch.setenv("RPS_DATABASE_URL_FILE", "url")
    assert Settings.load().redact(f"{TOKEN} {URL}") == "[secret] [secret]"
    assert (Settings.load().token(), Settings.load().database_url()) == (TOKEN, URL)


@pytest.mark.parametrize(
    ("path", "content", "words"),
    [
        ("./gone", "", r"names \./gone, which cannot be read \(No such"),
        (".", "", "cannot be read"),
        (TOKEN, "", "names a file, which cannot be read"),
        (URL, "", "names a file, which cannot be read"),
        ("secret", "\n", "holds no text"),
        ("secret", f"{TOKEN}\n{TOKEN}", "more than one line"),
        ("secret", "123456", "DISCORD_TOKEN_FILE is an application id.* in that file"),
    ],
)
def test_a_wrong_secret_file_is_named_without_the_secret(path, content, words):
    Path("secret").write_text(content)
    settings = Settings({"DISCORD_TOKEN_FILE": path})
    with pytest.raises(UsageError, match=words) as caught:
        settings.token()
    assert TOKEN not in str(caught.value)
    assert URL not in str(caught.value)
    assert settings.redact("text") == "text"


def test_a_secret_given_twice_is_refused():
    with pytest.raises(UsageError, match="both set"):
        Settings({"DISCORD_TOKEN": TOKEN, "DISCORD_TOKEN_FILE": "token"}).token()


@pytest.mark.skipif(sys.platform == "win32", reason="the platforms run Linux")
@pytest.mark.parametrize(
    ("folder", "environment", "words"),
    [
        ("/app/data", {}, None),
        ("/app/data", {"DATABASE_URL": "mysql://x"}, None),
        ("/app/data", {"DATABASE_URL": URL}, "set RPS_DATABASE_URL to the same"),
        ("/disk/data", {"DYNO": "worker.1"}, "Heroku wipes /disk/data"),
        ("/app/data", {"RENDER": "true"}, "attach a persistent disk"),
        ("/disk/data", {"RENDER": "true"}, None),
        ("/app/data", {"RAILWAY_PROJECT_ID": "1"}, "attach a volume"),
        ("/app/data", {"RAILWAY_PROJECT_ID": "1", "RAILWAY_VOLUME_MOUNT_PATH": "/v"}, "DIR=/v"),
        ("/v/data", {"RAILWAY_PROJECT_ID": "1", "RAILWAY_VOLUME_MOUNT_PATH": "/v"}, None),
    ],
)
def test_a_folder_that_will_not_last_is_warned_of(monkeypatch, folder, environment, words):
    monkeypatch.setattr(Path, "is_mount", lambda path: str(path) in ("/", "/disk"))
    warnings = folder_warnings(Path(folder), environment)
    assert [words in warning for warning in warnings] == ([True] if words else [])


async def test_a_backup_inside_the_data_folder_is_warned_of(tinydb, capsys):
    for place, warned in ("data", True), (".", False):
        await upkeep.backup(Settings({}), place)
        assert ("inside the data folder" in capsys.readouterr().err) is warned


def test_main_says_what_to_install_when_nothing_is():
    result = subprocess.run([sys.executable, "-S", ROOT / "main.py", "-h"], capture_output=True)
    assert result.returncode == 2
    assert b"pip install -r requirements.txt" in result.stderr


def test_advice_on_an_extra_installs_this_project_into_the_running_python():
    command = f'`{sys.executable} -m pip install -e ".[postgres]"`'
    assert command in missing_extra("It needs it", "postgres")


@pytest.mark.skipif(not shutil.which("make") or os.name != "posix", reason="it needs make")
def test_make_run_makes_a_private_env_file_and_never_replaces_one():
    def make_run():
        subprocess.run(["make", "run", "-o", ".venv/.installed"], check=True, umask=0o022)

    for name in ("Makefile", ".env.example"):
        shutil.copy(ROOT / name, name)
    Path(".venv/bin").mkdir(parents=True)
    Path(".venv/bin/rps-bot").symlink_to(shutil.which("true"))
    make_run()
    env = Path(".env")
    assert env.read_text() == Path(".env.example").read_text()
    assert env.stat().st_mode & 0o777 == 0o600
    env.write_text("RPS_STRATEGY=markov")
    os.utime(env, (0, 0))
    make_run()
    assert env.read_text() == "RPS_STRATEGY=markov"


async def test_an_empty_database_beside_a_folder_of_players_names_migrate(
    folder, database_url, caplog
):
    async def warnings_of_a_start(**more):
        caplog.clear()
        store = await open_to_write(Settings(values | more), "", as_bot=True)
        await store.close()
        return caplog.messages

    values = {"RPS_DATABASE_URL": database_url}
    assert await warnings_of_a_start() == []
    assert not folder.exists()
    async with TinyDBStore(folder) as store:
        await throw_all(new_game(store), "R")
    assert await warnings_of_a_start(RPS_DATA_DIR=str(folder / "bot.lock")) == []
    [line] = await warnings_of_a_start()
    assert "`rps-bot migrate --to postgresql`" in line
    await upkeep.migrate(Settings(values), "postgresql")
    assert await warnings_of_a_start() == []
