"""Pack the running Needleboard as a wheel, so that a benchmark installs the very release that made it.

An address would not do: a local clone or a downloaded file has none, and anyone could claim the bare name on
a package index.
"""

from base64 import urlsafe_b64encode
from functools import cache
from hashlib import sha256
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from needleboard.store.parsing.files import shipped

_PACKAGE = Path(__file__).parents[1]
_WHEEL = b"Wheel-Version: 1.0\nGenerator: needleboard\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def own_wheel(shared: tuple[str, ...]) -> tuple[str, bytes]:
    """Its file name and content, which are the same however this release was installed."""
    files = {f"needleboard/{name}": (_PACKAGE / name).read_bytes() for name in _files_in(_PACKAGE)}
    folders = ("site_templates", "schema")
    for name in (*shared, *(f"{folder}/{name}" for folder in folders for name in _files_in(shipped(folder)))):
        files[f"needleboard/shared_files/{name}"] = shipped(name).read_bytes()
    installed = distribution("needleboard")
    release = f"needleboard-{installed.version}"
    for name in ("METADATA", "entry_points.txt"):
        files[f"{release}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{release}.dist-info/WHEEL"] = _WHEEL
    record = f"{release}.dist-info/RECORD"
    rows = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    # Not compressed, so that git can store the next release as a difference from this one.
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name), content)
    return f"{release}-py3-none-any.whl", packed.getvalue()


def _files_in(folder: Path) -> list[str]:
    paths = (path.relative_to(folder) for path in folder.rglob("[!.]*") if path.is_file())
    return sorted(path.as_posix() for path in paths if not {"__pycache__", "shared_files"} & set(path.parts))


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
