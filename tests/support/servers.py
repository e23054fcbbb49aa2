"""A PostgreSQL cluster and a Spark session that live for one run of the tests, in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from rulewright.knowledge import types as t
from tests.support.exports import Database


def _postgres_programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found is None:
        pytest.skip("PostgreSQL is not installed")
    return Path(found).resolve().parent


@contextmanager
def postgres():
    """It listens only on a socket in its own folder."""
    psycopg, programs = pytest.importorskip("psycopg"), _postgres_programs()
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    # pytest's own folder is closed to other users, and its path may be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="rulewright-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            environment = {"PATH": os.environ["PATH"], "LC_ALL": "C"}
            subprocess.run(command, user=user, cwd=folder, env=environment, check=True, capture_output=True)

        run("initdb", "--auth=trust", "--username=tester", "--encoding=UTF8", "--no-sync")
        options = f"-c listen_addresses= -c unix_socket_directories={folder} -c port=5432 -c fsync=off"
        run("pg_ctl", "start", "--wait", "--timeout=300", "--log", f"{folder}/log", "-o", options)
        try:
            settings = {"host": folder, "hostaddr": "", "port": 5432, "user": "tester", "dbname": "postgres"}
            with psycopg.connect(**settings, autocommit=True, prepare_threshold=None) as connection:
                database = Database("postgres", connection, psycopg.Error)
                database.mark = "%s"
                yield database
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


class _Spark(Database):
    types = Database.types | {t.Number: "DOUBLE"}

    def fill(self, columns, rows, table="cases"):
        types = [type_.replace("TEXT", "STRING").replace(" PRECISION", "") for type_ in columns.values()]
        cells = [
            [
                float(cell) if type_ == "DOUBLE" and cell is not None else cell
                for type_, cell in zip(types, row, strict=True)
            ]
            for row in rows
        ]
        frame = self.connection.createDataFrame(cells, ", ".join(f"c{at} {type_}" for at, type_ in enumerate(types)))
        frame.toDF(*columns).createOrReplaceTempView(table)

    def select(self, query):
        frame = self.connection.sql(query)
        return frame.columns, [tuple(row) for row in frame.collect()]


@contextmanager
def spark():
    sql = pytest.importorskip("pyspark.sql")
    with tempfile.TemporaryDirectory(prefix="rulewright-") as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        settings = {
            "spark.master": "local[1]",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.local.dir": folder,
            "spark.sql.warehouse.dir": folder,
        }
        session = sql.SparkSession.builder.config(map=settings).getOrCreate()
        session.sparkContext.setLogLevel("OFF")
        try:
            yield _Spark("spark", session, Exception)
        finally:
            session.stop()
