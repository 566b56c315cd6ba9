"""A throwaway PostgreSQL server from the machine's own binaries, and what may stand before it."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

INSTALL = "install the server (Debian: apt install postgresql; macOS: brew install postgresql)"


def find_binaries():
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].parent if found else None


def find_pgbouncer():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _unprivileged(home):
    """Options for a process that works in `home`. Neither server will run as root."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        shutil.chown(home, "nobody")
        return {"user": "nobody"}
    return {}


class Postgres:
    def __init__(self, binaries, *, durable=False):
        self._binaries, self._durable = binaries, durable
        self._home = Path(tempfile.mkdtemp(prefix="rps-postgres-"))
        self._as_user = _unprivileged(self._home)
        self._port = free_port()

    def __enter__(self):
        self._run("initdb", "-U", "rps", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        with (self._home / "data/postgresql.conf").open("a") as settings:
            settings.write(f"port = {self._port}\nlisten_addresses = '127.0.0.1'\n")
            settings.write(f"unix_socket_directories = ''\nfsync = {self._durable}\n")
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._home)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", "log")

    def crash(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    async def empty_database(self):
        """The one database, wiped: that is many times quicker than making another."""
        url = f"postgresql://rps@127.0.0.1:{self._port}/postgres"
        await execute(url, "DROP SCHEMA public CASCADE")
        await execute(url, "CREATE SCHEMA public")
        return url

    def serve_tls(self):
        """Returns the file of the certificate, which signs itself and names 127.0.0.1 alone."""
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=rps-test"
        request += " -addext subjectAltName=IP:127.0.0.1 -keyout server.key -out server.crt"
        options = {"cwd": self._home / "data", "capture_output": True, **self._as_user}
        subprocess.run(["openssl", *request.split()], check=True, **options)
        with (self._home / "data/postgresql.conf").open("a") as settings:
            settings.write("ssl = on\n")
        self.crash()
        self.start()
        return self._home / "data/server.crt"

    def _run(self, program, *arguments):
        command = [self._binaries / program, "-D", "data", *arguments]
        options = {"cwd": self._home, "stdout": subprocess.DEVNULL, **self._as_user}
        subprocess.run(command, check=True, **options)


class PgBouncer:
    """In transaction mode. It takes its sessions in turn, so a client seldom gets one twice."""

    def __init__(self, program, database_url):
        self._program, self._port = program, free_port()
        self._server_port = urlsplit(database_url).port
        self._home = Path(tempfile.mkdtemp(prefix="rps-pgbouncer-"))
        self.url = database_url.replace(f":{self._server_port}/", f":{self._port}/")

    def __enter__(self):
        (self._home / "users").write_text('"rps" ""\n')
        (self._home / "ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={self._server_port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self._port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users\npool_mode = transaction\n"
            "default_pool_size = 3\nserver_round_robin = 1\n"
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._home)

    def start(self):
        options = {"cwd": self._home, "stderr": subprocess.DEVNULL, **_unprivileged(self._home)}
        self._process = subprocess.Popen([self._program, "ini"], **options)
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
                return
            time.sleep(0.01)
        raise RuntimeError(f"PgBouncer ended with status {self._process.returncode}")

    def crash(self):
        self._process.kill()
        self._process.wait()


class Router:
    """Passes a database's traffic on, until it forgets a connection and tells neither end."""

    def __init__(self, database_url):
        self.url, self._target = database_url, urlsplit(database_url).port
        self._open, self._forgotten, self._tasks = [], set(), []
        self._trap = None

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        port = self._server.sockets[0].getsockname()[1]
        self.url = self.url.replace(f":{self._target}/", f":{port}/")
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for ends in self._open:
            for end in ends:
                end.close()
        await asyncio.gather(*self._tasks)

    def forget_all(self):
        self._forgotten.update(self._open)

    def forget_at(self, sign, *, delivered):
        """Forgets the next connection that sends these bytes, before or after they arrive."""
        self._trap = sign, delivered

    @property
    def forgotten(self):
        return len(self._forgotten)

    async def _accept(self, from_client, client):
        from_server, server = await asyncio.open_connection("127.0.0.1", self._target)
        self._open.append(ends := (client, server))
        for reader, writer in (from_client, server), (from_server, client):
            self._tasks.append(asyncio.create_task(self._pass_on(reader, writer, ends)))

    async def _pass_on(self, reader, writer, ends):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                passes = ends not in self._forgotten
                if passes and writer is ends[1] and self._trap and self._trap[0] in data:
                    passes, self._trap = self._trap[1], None
                    self._forgotten.add(ends)
                if passes:
                    writer.write(data)
        if ends not in self._forgotten:
            writer.close()


async def execute(url, query):
    """Runs one statement or several, and returns the rows of the first."""

    def run():
        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description is not None else []

    return await asyncio.to_thread(run)


async def all_rows(url):
    """Each row of each table, as text."""
    tables = await execute(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    query = " UNION ALL ".join(f"SELECT '{name} ' || t::text FROM {name} t" for (name,) in tables)
    return [row[0] for row in await execute(url, query)]
