import os
import shutil

import pytest
from hypothesis import settings

import bayeselo as be
from bayeselo.data import downloads

pytest_plugins = ["browsing"]
settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
DATA = downloads.data_folder().resolve()


def unavailable(what):
    if os.environ.get("BAYESELO_NO_SKIPS"):
        pytest.fail(f"{what} is missing, and BAYESELO_NO_SKIPS is set")
    pytest.skip(f"needs {what}")


def pytest_runtest_setup(item):
    """A name that ends in a slash stands for every registered file in that folder."""
    for name in (name for mark in item.iter_markers("needs") for name in mark.args):
        files = [file for file in downloads.registry().index if file.startswith(name)] or [name]
        for file in files:
            if not (DATA / file).exists():
                unavailable(f"{file} in BAYESELO_DATA")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BAYESELO_DATA", str(DATA))
        patch.setenv("BAYESELO_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    return DATA


@pytest.fixture(scope="session")
def chromium():
    return shutil.which("chromium") or unavailable("chromium on the PATH")


@pytest.fixture(scope="session")
def race():
    return be.load_race(2016)


@pytest.fixture(scope="session")
def fit(race):
    return be.MRF().fit(race, seed=1)


@pytest.fixture(scope="session")
def forecast(fit):
    return fit.forecast()


@pytest.fixture(scope="session")
def small_race():
    return be.load_race(2016, as_of="2016-01-20")


@pytest.fixture(scope="session")
def small_fit(small_race):
    return be.Elo().fit(small_race)


@pytest.fixture(scope="session")
def saved(forecast, tmp_path_factory):
    return forecast.report(tmp_path_factory.mktemp("saved")).parent
