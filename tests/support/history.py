"""Real git histories to mine."""

import os
import subprocess
import tarfile

import yaml

from support.bench import needleboard, write
from support.repositories import GIT, hash_in

CART = "def total(prices):\n    return sum(prices)\n"
PAGING = '''"""Paging."""


def page_count(total, size):
    pages = total // size
    return pages


def first(items):
    head = items[0]
    return head
'''
FIXED = PAGING.replace("total // size", "-(-total // size)")


class History:
    def __init__(self, folder, *init):
        self.path = folder / "shop"
        self.root = folder / "bench"
        self.held = folder / "bench-held"
        self.days = 0
        self.path.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main", "--template=", *init)
        self.commit("Start", {"shop/cart.py": CART, "README.md": "Shop\n"})

    def git(self, *arguments):
        self.days += arguments[0] in ("commit", "merge", "cherry-pick", "revert")
        person = {
            "NAME": "Ada",
            "EMAIL": "ada@example.com",
            "DATE": f"{1_704_024_000 + self.days * 86_400} +0000",
        }
        env = {
            f"GIT_{who}_{what}": value for who in ("AUTHOR", "COMMITTER") for what, value in person.items()
        }
        env |= {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_LITERAL_PATHSPECS": "1"}
        done = subprocess.run([*GIT, *arguments], cwd=self.path, env=env, capture_output=True, check=False)
        assert done.returncode == 0, done
        return done.stdout.decode(errors="replace").strip()

    def commit(self, message, files=()):
        """Write files, delete those given as None, and return the commit's hash."""
        for name, content in dict(files).items():
            (self.path / name).unlink() if content is None else write(self.path / name, content)
        self.git("add", "--all")
        return hash_in(self.git("commit", "--allow-empty", "--message", message))

    def merge(self, branch, message):
        self.git("switch", "--quiet", "main")
        self.git("merge", "--quiet", "--no-ff", "--message", message, branch)
        return self.git("rev-parse", "HEAD")

    def bug(self, name="paging", message="Fix the lost last page"):
        """A commit that brings a bug in, and one that fixes it."""
        path = f"shop/{name}.py"
        return self.commit(f"Add {name}", {path: PAGING}), self.commit(message, {path: FIXED})

    def mine(self, *arguments):
        return needleboard("mine", self.path, "--into", self.root, *arguments)

    def run(self, command, *arguments):
        return needleboard(command, "--root", self.root, *arguments)

    def cases(self, track):
        """A track's cases, each with its id and its truth's fields."""
        found = []
        for path in sorted(self.root.glob("benchmark/cases/*.yaml")):
            case = yaml.safe_load(path.read_bytes())
            if track in case["tracks"] and not case.get("held"):
                truth = yaml.safe_load((self.root / "benchmark/truth" / path.name).read_bytes())
                found.append({"id": path.stem, **case, **truth})
        return found

    def held_cases(self):
        """The held cases, each with its id and its truth's fields."""
        found = []
        for path in sorted(self.root.glob("benchmark/cases/h-*.yaml")):
            truth = yaml.safe_load((self.held / "truth" / path.name).read_bytes())
            found.append({"id": path.stem, **yaml.safe_load(path.read_bytes()), **truth})
        return found

    def snapshots(self):
        """The text of each public snapshot's files, by their paths."""
        found = []
        for path in sorted(self.root.glob("benchmark/sources/*.tar.gz")):
            with tarfile.open(path) as archive:
                found.append({file.name: archive.extractfile(file).read().decode() for file in archive})
        return found

    def only_bug(self, track):
        [case] = self.cases(track)
        [bug] = case["bugs"]
        return bug

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file() and ".needleboard" not in path.parts)
        return {
            str(path.relative_to(self.root)): path.read_bytes() for path in paths if path.suffix != ".whl"
        }


def module(name, *, fixed=False, above=""):
    """A file that is like no other, with a bug on its ninth line."""
    return (
        f"{above}def {name}_first(items):\n    {name}_head = items[0]\n    return {name}_head\n\n\n"
        f"def {name}_pages(total, size):\n    assert size, '{name}'\n    {name}_total = int(total)\n"
        f"    {name}_count = {f'-(-{name}_total // size)' if fixed else f'{name}_total // size'}\n"
        f"    return {name}_count\n"
    )


def plant(history, buggy, clean=()):
    """Add modules in one commit, and fix the buggy ones in a commit each. Returns the fixes."""
    history.commit("Add modules", {f"shop/{name}.py": module(name) for name in (*buggy, *clean)})
    return [fix(history, name) for name in buggy]


def fix(history, name, files=(), above=""):
    fixed = {f"shop/{name}.py": module(name, fixed=True, above=above)}
    return history.commit(f"Fix the last page of {name}", fixed | dict(files))
