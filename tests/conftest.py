"""Fixtures and settings for all tests."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

OUTSIDE_DATA = Path(__file__).parents[2] / "shared" / "data"

# Seeded and quick. No deadline, because a first call may compile.
settings.register_profile(
    "minilearn",
    derandomize=True,
    max_examples=30,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("minilearn")


@pytest.fixture(scope="session")
def outside_data():
    """The folder of published tables that the project may test on but not redistribute."""
    if not OUTSIDE_DATA.is_dir():
        pytest.skip("the outside data folder, ../shared/data, is absent")
    return OUTSIDE_DATA
