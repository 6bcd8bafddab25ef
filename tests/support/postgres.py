import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing
from itertools import count
from pathlib import Path

from toolcrib.server.runtime import open_database

PASSWORD = "s3cret-w0rd"
FAST = (
    *("fsync=off", "full_page_writes=off", "shared_buffers=64MB", "wal_level=minimal", "max_wal_senders=0"),
    *("autovacuum=off", "jit=off"),
)


class PostgresServer:
    """A throwaway server on a free loopback port. Its collation is a language's, which doesn't sort bytewise."""

    def __init__(self, initdb, settings=FAST):
        self._programs = Path(initdb).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="toolcrib-pg-"))
        self.data = self.folder / "data"
        self._user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self.folder, self._user)
        (self.folder / "password").write_text(PASSWORD, encoding="utf-8")
        locale = ("-E", "UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US-u-ka-shifted")
        login = ("-A", "scram-sha-256", *["-c", "scram_iterations=1"] * (settings is FAST))
        self._run("initdb", "--no-sync", "-U", "crib", "--pwfile=password", *login, *locale)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        lines = (f"port={self.port}", "listen_addresses='127.0.0.1'", "unix_socket_directories=''", *settings)
        with (self.data / "postgresql.conf").open("a", encoding="utf-8") as configuration:
            configuration.write("\n".join(lines) + "\n")
        self._numbers = count()
        self._template = self._admin = None
        self.start()

    def _run(self, program, *words, check=True):
        command = [self._programs / program, "-D", self.data, *words]
        done = subprocess.run(command, cwd=self.folder, user=self._user, stdin=subprocess.DEVNULL, capture_output=True)
        assert not (check and done.returncode), done.stderr
        return done.returncode

    def start(self):
        if self._run("pg_ctl", "status", check=False):
            self._run("pg_ctl", "-w", "-t", "120", "-l", "log", "start")

    def stop(self, mode="fast"):
        if self._admin:
            self._admin.close()
        self._run("pg_ctl", "-w", "-t", "120", "-m", mode, "stop", check=False)

    def url(self, database="postgres", user="crib", password=PASSWORD):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def sql(self, statement, url=None):
        import psycopg

        with psycopg.connect(url or self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def _administer(self, statement):
        """On a connection that is kept, since a new one costs as much as a new database."""
        import psycopg

        if not self._admin or self._admin.closed:
            self._admin = psycopg.connect(self.url(), autocommit=True, prepare_threshold=None)
        self._admin.execute(statement)

    def blank_database(self, options=""):
        """The URL of a new database."""
        name = f"test{next(self._numbers)}"
        self._administer(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def empty_store(self):
        """The URL of a new database that has its tables already."""
        if not self._template:
            url = self.blank_database()
            with closing(open_database(url)) as database:
                database.rows("SELECT 1")
            self._template = url.rpartition("/")[2]
        return self.blank_database(f"TEMPLATE {self._template} STRATEGY FILE_COPY")

    def drop(self, url):
        self._administer(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop("immediate")
        shutil.rmtree(self.folder)
