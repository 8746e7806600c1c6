import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from needleboard.formats.paths import clean_path
from needleboard.matching.auto.paths import Resolver


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("shop/paging.py", "shop/paging.py"),
        (" ./shop//paging.py\n", "shop/paging.py"),
        (".\\shop\\paging.py", "shop/paging.py"),
        ("shop/./api/../paging.py", "shop/paging.py"),
        ("../paging.py", "../paging.py"),
        (".github/ci.yml", ".github/ci.yml"),
        ("//repo/a.py", "/repo/a.py"),
        ("c:\\Repo\\a.py", "C:/Repo/a.py"),
        ("file:///repo/my%20file.py", "/repo/my file.py"),
        ("file://localhost/repo/a.py", "/repo/a.py"),
        ("FILE:///c%3A/repo/a.py", "C:/repo/a.py"),
        ("file://C:/repo/a.py", "C:/repo/a.py"),
        ("100%25.py", "100%25.py"),
        ("./", ""),
        ("", ""),
    ],
)
def test_clean_path(written, clean):
    assert clean_path(written) == clean


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(["/", "\\", ".", "..", " ", "a", "c:", "file:", "%2F", "é"])).map("".join))
def test_cleaning_twice_changes_nothing(text):
    assert clean_path(clean_path(text)) == clean_path(text)


@pytest.mark.parametrize("part", ["./ ", "file:/./", "file:///"])
def test_a_long_odd_path_is_cleaned(part):
    assert clean_path(part * 2000 + "a.py").endswith("a.py")


@pytest.mark.parametrize(
    ("reported", "others", "matches"),
    [
        ("/home/me/checkout/shop/paging.py", [], True),
        ("D:\\work\\shop\\paging.py", [], True),
        ("/shop/paging.py", [], True),
        ("/repo/shop/paging.py", ["paging.py"], True),
        ("/repo/vendor/shop/paging.py", ["vendor/shop/paging.py"], False),
        ("/repo/workshop/paging.py", [], False),
        ("paging.py", ["shop/cart.py"], True),
        ("paging.py", ["./shop/paging.py"], True),
        ("paging.py", ["admin/paging.py"], False),
        ("paging.py", ["paging.py"], False),
        ("vendor/shop/paging.py", [], False),
        ("admin/paging.py", [], False),
        ("hop/paging.py", [], False),
    ],
)
def test_resolving(reported, others, matches):
    meant = Resolver(["shop/paging.py"], lambda: others).resolve(reported)
    assert meant == ("shop/paging.py" if matches else None)


def test_a_name_shared_by_two_bugs_means_neither():
    resolver = Resolver(["src/shop/paging.py", "src/admin/paging.py"], list)
    assert resolver.resolve("paging.py") is None
    assert resolver.resolve("admin/paging.py") == "src/admin/paging.py"


def test_other_files_are_fetched_once_and_only_when_needed():
    calls = []
    resolver = Resolver(["shop/paging.py"], lambda: calls.append(1) or [])
    resolver.resolve("./shop/paging.py")
    resolver.resolve("/repo/shop/cart.py")
    assert calls == []
    resolver.resolve("paging.py")
    resolver.resolve("/repo/shop/paging.py")
    assert calls == [1]
