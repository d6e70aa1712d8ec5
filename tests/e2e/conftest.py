import pytest

from cli_support import Folder


@pytest.fixture
def ges(tmp_path):
    """The `ges` command in an empty folder."""
    return Folder(tmp_path)
