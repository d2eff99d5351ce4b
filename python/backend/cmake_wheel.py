"""The build back end (PEP 517) that pip calls. CMake builds and lays out the wheel's files, as
python/CMakeLists.txt says, and this zips them. It runs in the repository's root.

$CMAKE_ARGS holds further options for CMake. The setting `build-dir` names a build folder to use
and keep, as in `pip wheel . --config-settings build-dir=build`.
"""

from __future__ import annotations

import base64
import email
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path


def _cmake(*arguments: str | Path) -> None:
    if not shutil.which("cmake"):
        raise SystemExit("Building warpgauge needs CMake; docs/install.md lists what else")
    # With these pip hides installed packages, but CMake and Ninja may be among them.
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("PYTHONPATH", "PYTHONNOUSERSITE")}
    if subprocess.run(["cmake", *arguments], env=environment, check=False).returncode:
        raise SystemExit("CMake failed; docs/install.md lists what building warpgauge needs")


def _lay_out(build: Path, stage: Path) -> None:
    options = shlex.split(os.environ.get("CMAKE_ARGS", ""))
    if options or not (build / "CMakeCache.txt").exists():
        _cmake("-S", ".", "-B", build, *options)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    _cmake("--build", build, "--target", "wheel_contents", "--parallel", jobs)
    _cmake("--install", build, "--component", "wheel", "--strip", "--prefix", stage)


def _record_line(path: Path, stage: Path) -> str:
    content = path.read_bytes()
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{path.relative_to(stage)},sha256={digest},{len(content)}\n"


def _zip(stage: Path, folder: Path) -> str:
    (info,) = stage.glob("*.dist-info")
    files = sorted((path for path in stage.rglob("*") if path.is_file()),
                   key=lambda path: (info in path.parents, path))  # the metadata goes last
    record = info / "RECORD"
    record.write_text("".join(_record_line(path, stage) for path in files)
                      + f"{record.relative_to(stage)},,\n")
    name = f"{info.stem}-{email.message_from_string((info / 'WHEEL').read_text())['Tag']}.whl"
    with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED,
                         strict_timestamps=False) as wheel:
        for path in *files, record:
            wheel.write(path, path.relative_to(stage))
    return name


def build_wheel(wheel_directory: str, config_settings: dict[str, str] | None = None,
                metadata_directory: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        build = (config_settings or {}).get("build-dir") or Path(scratch, "build")
        _lay_out(Path(build), Path(scratch, "stage"))
        return _zip(Path(scratch, "stage"), Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    """The files that git tracks, and the metadata."""
    version = re.findall(r"project\(warpgauge VERSION (\S+)", Path("CMakeLists.txt").read_text())[0]
    stem = f"warpgauge-{version}"
    tracked = os.fsdecode(subprocess.check_output(["git", "ls-files", "-z"])).split("\0")[:-1]
    with tarfile.open(Path(sdist_directory, f"{stem}.tar.gz"), "w:gz") as archive, \
            tempfile.TemporaryDirectory() as scratch:
        metadata = Path(scratch, "PKG-INFO")
        metadata.write_text(
            Path("python/METADATA.in").read_text().replace("@PROJECT_VERSION@", version))
        archive.add(metadata, f"{stem}/PKG-INFO")
        for name in tracked:
            archive.add(name, f"{stem}/{name}")
    return f"{stem}.tar.gz"
