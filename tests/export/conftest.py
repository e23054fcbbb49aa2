from contextlib import closing

import pytest

from tests.support import compilers, servers
from tests.support.exports import assert_same, embedded, in_python, performed

# PySpark warns of newer pandas, and leaves its own sockets open.
_NOISY = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
SERVERS = [
    pytest.param("postgres", marks=pytest.mark.outside),
    pytest.param("spark", marks=[pytest.mark.outside, _NOISY]),
]
COMPILERS = [pytest.param(name, marks=pytest.mark.outside) for name in ("fortran", "pascal")]


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as database:
        yield database


@pytest.fixture(scope="session")
def spark():
    with servers.spark() as database:
        yield database


@pytest.fixture(scope="session")
def duckdb():
    database = embedded("duckdb")
    with closing(database.connection):
        yield database


@pytest.fixture(scope="session")
def sqlite():
    database = embedded("sqlite")
    with closing(database.connection):
        yield database


@pytest.fixture(params=["duckdb", "sqlite", *SERVERS])
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["python", "duckdb", "sqlite", *SERVERS, *COMPILERS])
def check(request, tmp_path):
    """Asserts that one target agrees with the performer on some knowledge bases, each with its cases."""
    target = request.param

    def check(*trials):
        if target in ("python", "fortran", "pascal"):
            run = {"fortran": compilers.in_fortran, "pascal": compilers.in_pascal}.get(target)
            found = run(trials, tmp_path) if run else [in_python(*trial) for trial in trials]
            for (kb, cases), outcomes in zip(trials, found, strict=True):
                assert_same(outcomes, performed(kb, cases), cases, kb)
        else:
            for trial in trials:
                request.getfixturevalue(target).check(*trial)

    return check
