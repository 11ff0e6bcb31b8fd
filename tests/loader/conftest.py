import pytest


@pytest.fixture
def write(tmp_path):
    """Write bytes, or text in which " / " separates lines, and return the path."""

    def written(content, name="ties.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(content if isinstance(content, bytes) else content.replace(" / ", "\n").encode())
        return path

    return written
