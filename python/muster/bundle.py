"""The files that take a function to a node."""

from __future__ import annotations

import functools
import hashlib
import importlib.util
import io
import marshal
import zipfile
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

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
    files = {"__main__.py": MAIN}
    files |= {f"muster/{path.relative_to(own)}": path.read_bytes() for path in sorted(own.rglob("*.py"))}
    for name, folder in {"muster_worker": own / "worker", "cloudpickle": Path(cloudpickle.__file__).parent}.items():
        for path in sorted(folder.glob("*.py")):
            inside = f"{name}/{path.name}"
            files |= {inside: path.read_bytes(), f"{inside}c": _compiled(path, inside)}
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for name, contents in files.items():
            archive.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED, compresslevel=1)
    return zipped.getvalue()


def _compiled(path: Path, name: str) -> bytes:
    """A .pyc file, so that no worker compiles the source. Another release of Python ignores it."""
    code = SourceFileLoader(name, str(path)).get_code(name)
    assert code
    unchecked_hash = (1).to_bytes(4, "little") + bytes(8)
    return importlib.util.MAGIC_NUMBER + unchecked_hash + marshal.dumps(_named(code, name))


def _named(code: CodeType, filename: str) -> CodeType:
    """Without this machine's path."""
    constants = tuple(_named(it, filename) if isinstance(it, CodeType) else it for it in code.co_consts)
    return code.replace(co_filename=filename, co_consts=constants)
