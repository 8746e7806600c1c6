"""Where each page is. Addresses start with `/`, the site's root, and are made relative when written."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote, urlencode, urlsplit

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.fields import to_id


def _folder(name: str) -> str:
    # No id holds a tilde, so names that do cannot clash with one.
    return f"{name}~" if name.lower() == "index.html" else name


def case(name: str) -> str:
    return f"/cases/{_folder(name)}/"


def entry(name: str) -> str:
    return f"/entries/{_folder(name)}/"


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
    path = urlsplit(f"//host/{(benchmark.url or '///').partition('//')[2].partition('/')[2]}").path
    return "/" + "".join(f"{quote(part, safe='%')}/" for part in path.split("/") if part)


def published(benchmark: Benchmark, address: str) -> str | None:
    """The full address, if the benchmark says where it is published."""
    return benchmark.url and benchmark.url.rstrip("/") + address


def dispute(benchmark: Benchmark, case_id: str) -> str | None:
    query = urlencode({"template": "dispute.yml", "case": case_id, "title": f"Dispute: case {case_id}"})
    repository = benchmark.repository and benchmark.repository.rstrip("/").removesuffix(".git")
    return repository and f"{repository}/issues/new?{query}"
