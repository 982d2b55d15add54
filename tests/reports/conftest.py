import tempfile
from pathlib import Path

import pytest

from tests.reports.reading import load, write


@pytest.fixture
def read(tmp_path):
    """Loads one file by itself."""

    def read_one(name, content, **flags):
        return load(write(Path(tempfile.mkdtemp(dir=tmp_path), name), content), **flags)

    return read_one
