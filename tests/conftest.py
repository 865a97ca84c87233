import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.support.shop import make_shop
from tests.support.workspace import Workspace

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--all-versions", action="store_true", help="also run the slowest tests, and every pair of versions"
    )


def pytest_runtest_setup(item):
    if item.get_closest_marker("all_versions") and not item.config.getoption("--all-versions"):
        pytest.skip("in `make test-all`")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "project")


@pytest.fixture(scope="session")
def _tested_shop(tmp_path_factory):
    shop = make_shop(Workspace(tmp_path_factory.mktemp("shop") / "project"))
    shop.cli("init").expect(0)
    shop.execute(*shop.stryker).expect(0)
    return shop.branch()


@pytest.fixture
def shop(_tested_shop, tmp_path):
    """The Vitest project after `init` and a whole Stryker run, on a branch."""
    shutil.copytree(_tested_shop.root, tmp_path / "project", symlinks=True)
    ignored = _tested_shop.read(".gitignore")
    return Workspace(tmp_path / "project").write({".gitignore": ignored})
