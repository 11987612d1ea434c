import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def missing():
    """Call with a reason: users get a skip, CI a failure."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def shared_data(missing):
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        missing("needs the real recordings and photos in ../shared/data")
    return folder
