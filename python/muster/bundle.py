"""The files that take a function to a node."""

from __future__ import annotations

import functools
import hashlib
import io
import zipfile
from collections.abc import Iterable
from pathlib import Path

#: In a job's folder, it holds what was made for the job.
OWN_FOLDER = "_muster"
MAIN = b"from muster_worker.start import main\n\nmain()\n"


def short_hash(parts: Iterable[bytes]) -> str:
    """Files are named by what they hold, so that several jobs can be saved in one folder."""
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:12]


@functools.cache
def runtime() -> bytes:
    """A zip file that Python can run. With it, a node needs neither this package nor cloudpickle.

    The worker is in it a second time under a name of its own, so that it starts without the rest of the package.
    """
    import cloudpickle

    own = Path(__file__).parent
    packages = {"muster": own, "muster_worker": own / "worker", "cloudpickle": Path(cloudpickle.__file__).parent}
    files = {"__main__.py": MAIN}
    for name, folder in packages.items():
        files |= {f"{name}/{path.relative_to(folder)}": path.read_bytes() for path in sorted(folder.rglob("*.py"))}
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for path, contents in files.items():
            archive.writestr(zipfile.ZipInfo(path), contents, zipfile.ZIP_DEFLATED, compresslevel=1)
    return zipped.getvalue()
