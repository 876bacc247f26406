import pytest


@pytest.fixture
def write(tmp_path):
    """Saves lines as a file, and returns its path."""

    def save(name, *lines):
        path = tmp_path / name
        path.write_text("".join(f"{line}\n" for line in lines))
        return path

    return save


@pytest.fixture
def one_node(write):
    return write("nodes.csv", "name,cpu,memory", "n1,4,16Gi")
