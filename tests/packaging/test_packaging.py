"""What is installed is whole, also by way of an sdist."""

import sys
import tarfile
from zipfile import ZipFile

from support import PROJECT


def test_a_wheel_built_from_the_sdist_has_every_file(repo):
    def build(folder, target):
        command = (sys.executable, "-m", "hatchling", "build", "-t", target, "-d", repo.path)
        result = repo.run(*command, cwd=folder)
        assert result.returncode == 0, result.stderr
        return next(repo.path.glob("*.whl" if target == "wheel" else "*.tar.gz"))

    with tarfile.open(build(PROJECT, "sdist")) as sdist:
        sdist.extractall(repo.path / "unpacked", filter="data")
    (source,) = (repo.path / "unpacked").iterdir()
    with ZipFile(build(source, "wheel")) as wheel:
        shipped = {name for name in wheel.namelist() if name.startswith("lore/")}
    files = (path for path in (PROJECT / "src").rglob("*") if path.is_file())
    own = {path.relative_to(PROJECT / "src").as_posix() for path in files if path.suffix != ".pyc"}
    assert shipped == own
