"""`cargo test`, with the crates that any manifest of the workspace asks for."""

import json
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from typing import Any

from .project_files import ProjectFiles, Setup, table_at, texts_at

_KINDS = ("dependencies", "dev-dependencies", "build-dependencies")
_COMMAND = (
    'for folder in {folders}; do (cd "$folder" && cargo locate-project --message-format plain); done '
    "| sort -u | xargs -I MANIFEST cargo test --offline --tests --no-fail-fast --manifest-path MANIFEST"
)


def propose(files: ProjectFiles) -> Setup | None:
    if "Cargo.toml" not in files.paths:
        return None
    features: dict[tuple[str, str], set[str]] = {}
    for member in _members(files):
        for name, version, wanted in _crates(member):
            features.setdefault((name, version), set()).update(wanted)
    # Cargo refuses a manifest whose code is absent, so one made-up manifest lists all their crates.
    manifest = ['[package]\nname = "dependencies"\nversion = "0.0.0"\nedition = "2021"\n']
    manifest += ['[lib]\npath = "empty.rs"\n\n[dependencies]']
    for number, (name, version) in enumerate(sorted(features)):
        fields = {"package": name, "version": version, "features": sorted(features[name, version])}
        pairs = ", ".join(f"{key} = {json.dumps(value)}" for key, value in fields.items())
        manifest.append(f"crate{number} = {{ {pairs} }}")
    copied = {"Cargo.toml": "\n".join(manifest) + "\n"}
    if lock := files.text("Cargo.lock"):
        copied["Cargo.lock"] = lock
    dockerfile = [
        "FROM docker.io/library/rust:1",
        f"COPY {' '.join(copied)} /dependencies/",
        "RUN cd /dependencies && touch empty.rs && cargo fetch && chmod -R a+rX $CARGO_HOME",
        "# What a check builds is kept in memory.",
        "ENV CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=0 RUSTFLAGS=--cap-lints=allow",
        "ENV RUSTUP_TOOLCHAIN=$RUST_VERSION",
    ]
    return Setup(dockerfile, copied, _COMMAND)


def _members(files: ProjectFiles) -> list[dict[str, Any]]:
    """The manifests of the workspace, without those of fuzzers and test data."""
    globs = texts_at(files.table("Cargo.toml"), "workspace", "members")
    present = (posixpath.dirname(path) for path in files.paths if path.endswith("/Cargo.toml"))
    folders = [
        ".",
        *(name for name in present if any(fnmatch(name, posixpath.normpath(glob)) for glob in globs)),
    ]
    members = []
    for folder in folders:
        members.append(files.table(posixpath.normpath(f"{folder}/Cargo.toml")))
        paths = (fields["path"] for _, fields in _dependencies(members[-1]) if "path" in fields)
        folders += {posixpath.normpath(f"{folder}/{path}") for path in paths}.difference(folders)
    return members


def _dependencies(manifest: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for table in (manifest, table_at(manifest, "workspace"), *table_at(manifest, "target").values()):
        for key, given in (item for kind in _KINDS for item in table_at(table, kind).items()):
            yield key, {"version": given} if isinstance(given, str) else table_at(given)


def _crates(manifest: dict[str, Any]) -> Iterator[tuple[str, str, set[str]]]:
    """The name, version and features of each dependency from the registry."""
    enabled = [
        text for name in table_at(manifest, "features") for text in texts_at(manifest, "features", name)
    ]
    for key, fields in _dependencies(manifest):
        if "version" in fields and not {"path", "git", "registry"} & fields.keys():
            through = {text.partition("/")[2] for text in enabled if re.match(rf"{re.escape(key)}\??/", text)}
            yield (
                str(fields.get("package", key)),
                str(fields["version"]),
                {*texts_at(fields, "features"), *through},
            )
