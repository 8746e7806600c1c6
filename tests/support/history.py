"""Real git histories to mine."""

import os
import subprocess

import yaml

from support.bench import needleboard, write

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
        self.days = 0
        self.path.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main", *init)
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
        done = subprocess.run(["git", *arguments], cwd=self.path, env=env, capture_output=True, check=False)
        assert done.returncode == 0, done
        return done.stdout.decode(errors="replace").strip()

    def commit(self, message, files=()):
        """Write files, delete those given as None, and return the commit's hash."""
        for name, content in dict(files).items():
            (self.path / name).unlink() if content is None else write(self.path / name, content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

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

    def only_bug(self, track):
        [case] = self.cases(track)
        [bug] = case["bugs"]
        return bug

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file() and ".needleboard" not in path.parts)
        return {str(path.relative_to(self.root)): path.read_bytes() for path in paths}
