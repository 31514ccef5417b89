"""Makes wheels of installed pure-Python packages, and of all that they need: repack_wheels.py FOLDER NAME..."""

import sys
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def repack(name, folder):
    installed = distribution(name)
    wheel = folder / f"{canonicalize_name(name).replace('-', '_')}-{installed.version}-py3-none-any.whl"
    if wheel.exists():
        return
    with ZipFile(wheel, "w", strict_timestamps=False) as archive:
        for file in installed.files:
            # The rest was added by the installer: commands, compiled files and a note of where the package came from.
            if file.parts[0] != ".." and file.suffix != ".pyc" and file.name != "direct_url.json":
                archive.write(file.locate(), file)
    for needed in map(Requirement, installed.requires or []):
        if needed.marker is None or needed.marker.evaluate({"extra": ""}):
            repack(needed.name, folder)


for name in sys.argv[2:]:
    repack(name, Path(sys.argv[1]))
