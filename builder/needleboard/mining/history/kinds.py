"""What a file is for, and its language, judged by its path."""

import re
from typing import Literal

Kind = Literal["source", "test", "docs", "dependency", "generated", "tooling", "other"]

# Each name is also that of a Pygments lexer.
_EXTENSIONS = {
    "python": "py",
    "cython": "pyx",
    "javascript": "js mjs cjs jsx",
    "typescript": "ts mts cts tsx",
    "c": "c h",
    "c++": "cc cpp cxx hh hpp hxx cu",
    "c#": "cs",
    "objective-c": "m mm",
    "kotlin": "kt",
    "rust": "rs",
    "ruby": "rb",
    "perl": "pl pm",
    "shell": "sh bash zsh",
    "powershell": "ps1",
    "elixir": "ex exs",
    "erlang": "erl",
    "haskell": "hs",
    "ocaml": "ml",
    "clojure": "clj cljs",
    "julia": "jl",
    "fortran": "f90",
    "solidity": "sol",
    "terraform": "tf",
    "html": "html svelte",
    **{name: name for name in ("go", "java", "php", "swift", "scala", "dart", "lua", "r", "sql", "zig")},
    **{name: name for name in ("groovy", "nim", "vue", "css", "scss")},
}
_LANGUAGES = {extension: name for name, listed in _EXTENSIONS.items() for extension in listed.split()}
_INTERPRETERS = {b"python": "python", b"node": "javascript", b"ruby": "ruby", b"perl": "perl"}
_PATTERNS: dict[Kind, str] = {
    "dependency": r"[^/]*(\.lock|\.lockb|[-.]lock\.(json|ya?ml)|\.csproj|\.gemspec|\.gradle|\.gradle\.kts)$"
    r"|(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in)$|(go\.(mod|sum)|package\.(json|resolved)"
    r"|npm-shrinkwrap\.json|cargo\.toml|pyproject\.toml|setup\.(py|cfg)|pipfile|gemfile|pom\.xml"
    r"|composer\.json|mix\.exs|pubspec\.yaml|\.gitmodules)$",
    "generated": r"(_?vendor|node_modules|third[-_]?party|dist|generated|__generated__)/"
    r"|[^/]*(\.min\.(js|css)|_pb2(_grpc)?\.pyi?|\.pb\.(go|cc|h)|[._]generated\.\w+|\.js\.map)$",
    "test": r"(tests?|specs?|__tests__|__mocks__|__snapshots__|testdata|fixtures|e2e|[^/]+[._]tests)/"
    r"|(test[-_][^/]*|tests?\.\w+|conftest\.py|[^/]*[-_.](tests?|test-d|spec|unittest)\.\w+|[^/]*\.bats"
    r"|(?-i:[^/]*[a-z0-9](Tests?|Spec))\.(java|kt|cs|scala|swift|php|groovy))$",
    "docs": r"(?:^(?:docs?|documentation|examples?|samples|demos?"
    r"|sandbox|playground|man|changelog\.d|changes|news)/)"
    r"|[^/]*\.(md|mdx|markdown|rst|adoc)$"
    r"|(readme|changelog|changes|history|news|licen[cs]e|authors|notice|contributing)(\.txt)?$",
    "tooling": r"\.[^/]+|(makefile|dockerfile|jenkinsfile|tox\.ini|noxfile\.py|gradlew|mvnw|build\.rs)$"
    r"|benches/|^(ci|benchmarks?)/",
}
_KINDS = {kind: re.compile(f"(?:^|/)(?:{pattern})", re.IGNORECASE) for kind, pattern in _PATTERNS.items()}
# These declare types, and never run.
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
REGULAR = ("100644", "100755")


def kind_of(path: str, mode: str = REGULAR[0]) -> Kind:
    """An executable without an extension is a script, and a submodule is a dependency."""
    if mode == "160000":
        return "dependency"
    for kind, pattern in _KINDS.items():
        if pattern.search(path):
            return kind
    if path.endswith(_DECLARATIONS):
        return "other"
    script = mode == "100755" and not _extension(path)
    return "source" if mode in REGULAR and (script or _extension(path) in _LANGUAGES) else "other"


def language_of(path: str, content: bytes = b"") -> str:
    if language := _LANGUAGES.get(_extension(path)):
        return language
    if not content.startswith(b"#!"):
        return "text"
    first = content.partition(b"\n")[0]
    return next((name for program, name in _INTERPRETERS.items() if program in first), "shell")


def can_be_named(path: str) -> bool:
    """Whether a case file can hold this path: UTF-8, without control characters or backslashes."""
    return len(path) <= 1000 and not re.search(r"[\x00-\x1f\ud800-\udfff\\]|^[A-Za-z]:", path)


def _extension(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""
