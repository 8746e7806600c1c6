"""Where each page is. Addresses start with `/`, the site's root, and are made relative when written."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote, urlencode, urlsplit

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.fields import to_id


def _folder(name: str) -> str:
    # A folder called `index.html` would clash with its parent's page. No id holds a tilde.
    return f"{name}~" if name.lower() == "index.html" else name


def case(name: str) -> str:
    return f"/cases/{_folder(name)}/"


def trial(entry_id: str, number: int) -> str:
    """The fragment of an entry's trial on a case's page."""
    return entry_id if number == 1 else f"{entry_id}~{number}"


def entry(name: str) -> str:
    return f"/entries/{_folder(name)}/"


def badge(entry_id: str) -> str:
    return f"/badges/{entry_id}.svg"


def log(entry_id: str, path: str) -> str:
    """Always a text file, whatever the bundle calls it, so that no browser runs it."""
    return f"{entry(entry_id)}logs/{hashlib.sha256(path.encode()).hexdigest()[:16]}.txt"


def board(name: str, part: str = "") -> str:
    return f"/boards/{_folder(name)}/{part}"


def dimension(board_id: str, name: str) -> str:
    return board(board_id, f"by/{_folder(name)}/")


def revision(number: int) -> str:
    return f"/revisions/{number}/"


def numbered(address: str, page: int) -> str:
    """A page of a long list."""
    return address if page == 1 else f"{address}page~{page}/"


def slugs(labels: Iterable[str]) -> dict[str, str]:
    """A folder name for each label. Labels that would share one, like `c` and `c++`, get a digest added."""
    plain = {label: to_id(label) for label in labels}
    uses = Counter(plain.values())
    return {
        label: slug
        if uses[slug] == 1 or slug == label
        else f"{slug}.{hashlib.sha256(label.encode(errors='replace')).hexdigest()[:8]}"
        for label, slug in plain.items()
    }


def base_path(benchmark: Benchmark) -> str:
    """The path that the published site is under, with a slash at each end."""
    # The host is left out, since `urlsplit` refuses some that the format allows.
    after_host = (benchmark.url or "").partition("//")[2].partition("/")[2]
    path = urlsplit(f"//host/{after_host}").path
    return "/" + "".join(f"{quote(part, safe='%')}/" for part in path.split("/") if part)


def published(benchmark: Benchmark, address: str) -> str | None:
    """The full address, if the benchmark says where it is published."""
    return benchmark.url and benchmark.url.rstrip("/") + address


def _in_repository(benchmark: Benchmark, path: str) -> str | None:
    return benchmark.repository and f"{benchmark.repository.rstrip('/').removesuffix('.git')}/{path}"


def bundle(benchmark: Benchmark, entry_id: str) -> str | None:
    return _in_repository(benchmark, f"tree/HEAD/submissions/{entry_id}")


def dispute(benchmark: Benchmark, case_id: str) -> str | None:
    query = urlencode({"template": "dispute.yml", "case": case_id, "title": f"Dispute: case {case_id}"})
    return _in_repository(benchmark, f"issues/new?{query}")
