"""Common fixtures, and what kind of build is under test. Its folder is $GES_BUILD_DIR, or else build/.

GES_SANITIZED is 1 in the environment, before any test module is imported, if the build has a sanitizer.
"""

import os
import re
from pathlib import Path

import pytest

from cli_support import Folder

BUILD = Path(os.environ.get("GES_BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))


def has_flag(flag):
    cache = BUILD / "CMakeCache.txt"
    return cache.exists() and re.search(rf"^CMAKE_C_FLAGS\w*:\w+=.*{flag}", cache.read_text(), re.MULTILINE) is not None


SANITIZED = has_flag("-fsanitize=")
INSTRUMENTED = SANITIZED or has_flag("--coverage")
if SANITIZED:
    os.environ["GES_SANITIZED"] = "1"


@pytest.fixture
def ges(tmp_path):
    """The `ges` command in an empty folder."""
    return Folder(tmp_path)


def pytest_collection_modifyitems(config, items):
    if INSTRUMENTED:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("release_only")])
        items[:] = [item for item in items if not item.get_closest_marker("release_only")]
