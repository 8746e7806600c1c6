"""Published timings can only be compared while the benchmarks that they are measured on stay the same."""

from hashlib import sha256

import pytest
from generate import generate


@pytest.mark.parametrize(
    ("shape", "digest"),
    [
        ("rich", "8194029d5934437c"),
        ("plain", "db2cec74c2af0381"),
        ("settled", "f6997b02167ac6d1"),
        ("every-pair", "76e1b9c9661cd443"),
    ],
)
def test_a_generated_benchmark_is_what_it_was(tmp_path, shape, digest):
    generate(tmp_path / "made", cases=20, entries=4, seed=3, shape=shape)
    files = sorted(path for path in (tmp_path / "made").rglob("*") if path.is_file())
    assert sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16] == digest
