from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from needleboard.formats.truth import Bug, Truth
from needleboard.store.code.sources import read_sources
from needleboard.store.parsing.parse import load_yaml
from needleboard.store.writing.saving import yaml_text
from support.bench import HIT, needleboard_process, write

texts = st.text("a1.:#-| \t\n\r\x85\u2028\ufeffé😀") | st.sampled_from(["null", "~", "no", "1.10"])


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(texts.filter(str.strip))
def test_what_is_saved_is_read_back(tmp_path, text):
    truth = Truth(bugs=[Bug(id="b1", description=text)], disputed=text)
    assert load_yaml(Truth, write(tmp_path / "truth.yaml", yaml_text(truth)), [])[0] == truth


def test_a_diff_is_saved_readably():
    assert "fix: |\n    --- a\n     \n    +\tb\n" in yaml_text(
        Truth(bugs=[Bug(id="b1", fix="--- a\n \n+\tb\n")])
    )


def test_a_source_gives_no_file_from_outside(tmp_path):
    secret, source = write(tmp_path / "secret", "x"), write(tmp_path / "source/a.py", "code").parent
    (source / "link").symlink_to(secret)
    assert list(read_sources(source, [str(secret), "../secret", "link", "\0", "a.py"])) == [("a.py", b"code")]


def test_output_is_utf8_in_any_locale(bench):
    bench.case("c1")
    bench.bundle("a", {"c1": [HIT]}, tool="Café")
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "Café" in needleboard_process("score", "--root", bench.root, env=ascii_only).ok().out
