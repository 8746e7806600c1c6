"""Whether a commit that calls itself a fix corrects what the program does."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any

from .changelogs import changelog_entries
from .changes import FileChange
from .fixes import Fix, Spot
from .messages import Reason, SetAside, mentions_fix, title_and_body, words

_CHECKERS = (
    r"clippy|mypy"
    r"|\w*lint(s|ers?|ing)?|ruff|pyright|pyre|pytype|pyflakes|pep ?8|pycodestyle|isort|pyupgrade|pre-commit"
    r"|noqa|prettier|biome|tsc|golangci|goimports|gofumpt|staticcheck|gosec|go ?vet|ineffassign|shellcheck"
    r"|rubocop|checkstyle|spotbugs|phpstan|psalm|clang-(tidy|format)|cppcheck|sonar\w*|code[- ]?(spell|ql)"
)
_CHECKER = words(rf"\b({_CHECKERS})\b")
_TYPES = r"typings?|type[- ]?(hint|annotat|ignor|check|def|declar|stub)\w*|annotations?|typescript|jsdoc"
_UPKEEP = words(
    rf"\b({_TYPES}|docs?|documentation|godoc|javadoc|changelog|readme|comments?|examples?|wording"
    r"|misspell\w*|white ?space|indentation|(code|coding) ?(style|format\w*|quality|smells?)|nits?|unused"
    r"|deprecations?|dead code"
    r"|refactor\w*|renam\w+|(variable|func|function|test) names?|help (text|message)|naming|coverage"
    r"|benchmarks?|tests?|ci|version number|(build|compil\w+) (errors?|failures?|warnings?)|warnings)\b"
    r"|\bfix\w*\W+(the |some )?(types?|format(ting)?|imports?|style|build|chore)\b(?! *[a-z])"
)
# Tests change along with these too, so they are no sign of a bug there.
_NO_CORRECTION = words(
    r"^(deprecat|refactor|renam|enhanc|provid|expos|clean|simplif|migrat|moderni[sz]|optimi[sz]|speed)\w*\b"
    r"|^(improve|better|clarify)\b.*\b(errors?|messages?|readability|performance)\b"
    r"|^(remove|drop|replace|use|avoid|prevent)\b.*\b(dependency|deprecated|unused|unnecessary|redundant)\b"
    r"|^fix\w* (?!.*\b(and|add\w*|with|in|for|when)\b)[\w ]*\btests?\W*(#\d+\W*)?$"
    rf"|\b({_CHECKERS})\b"
    r"|\b(review|PR) (comments|feedback)|\bformatting (issues|errors)|\b(more clear|clearer)\b"
    r"|\bfla[ck]+(y|iness)\b|^\w+\((refactor|chore|style|lint\w*|typ(es|ings?)|docs?|tests?|ci|build)\)"
)
_SYMPTOM = words(
    r"\b(bugs?|regress\w+|crash\w*|segfault|panic\w*|deadlock|race|leak\w*|hang(s|ing)?|(over|under)flow"
    r"|infinite|CVE-\d+|vulnerab\w+|bypass\w*|corrupt\w*|(?-i:[A-Z]\w+(Error|Exception)))\b"
)
_WRONG = words(
    r"\b(incorrect\w*|wrong\w*|broken?|breaks?|fail\w*|(im)?properly|correctly|unexpected\w*|mistake\w*"
    r"|(does|did|do|would)( not|n['’]t)\b(?<!^do not)(?<!^don['’]t)|errors? (when|if|on))\b"
    r"|\bfix\w*\b(?!:? +(\S*#\d|https?://))"
)
_CORRECTS = words(r"\b(fix|prevent|guard|handle|correct|repair)(e?s|ed)?\b|\bmissing\b")
_OF_BUILD = words(r"\b(fail\w* to|(not|n['’]t)) (compile|build)\b|\b(build|compil\w+) (error|fail)")
_LOGGED_AS_FIX = words(r"fix|bug|security")
_LOGGED_AS_OTHER = words(r"feature|added|\bnew\b|enhance|performance|deprecat|removed")
_OFFERS = words(r"(allow|enable|permit|let|new)s?\b")
# Code that shows its strings to a person.
_TELLS = words(r"error|exception|warn|deprecat|log|print|echo|message|msg|raise|throw|panic|help|usage|about")
_PROSE = re.compile(r"[A-Za-z]+ [A-Za-z]+ ")
# A long string may hold a program or a query as well as a text.
_OF_SCRIPT = re.compile(r"[$=|<>&*_]|\w\(|[A-Z]{2,} [A-Z]{2,}")
_PLACEHOLDER = re.compile(r"%\S|\{[^}]*\}|\\.")


def require_changed_behaviour(fix: Fix) -> None:
    """Set aside a fix whose code would run as it did before."""
    changes = {spot.change.path: spot.change for spot in fix.spots}.values()
    if all(map(_runs_the_same, changes)):
        raise SetAside(Reason.SAME_BEHAVIOUR, "it changes only types or declarations")
    if _SYMPTOM.search("\n".join(title_and_body(fix.commit))):
        return
    if all(spot.is_import and not spot.gap for spot in fix.spots):
        raise SetAside(Reason.SAME_BEHAVIOUR, "it changes only imports")
    if _only_renames(changes):
        raise SetAside(Reason.SAME_BEHAVIOUR, "it only renames")
    if all(map(_rewords, fix.spots)):
        raise SetAside(Reason.SAME_BEHAVIOUR, "it only rewords messages")


def require_sign_of_bug(fix: Fix) -> None:
    """Words such as "docs" or "don't" are in the titles of real fixes too, but those mostly bring tests."""
    title, body = title_and_body(fix.commit)
    if _SYMPTOM.search(title):
        return
    action = re.sub(r"^(\S+: +)+", "", title)
    if _NO_CORRECTION.search(title) or _NO_CORRECTION.search(action):
        raise SetAside(Reason.UPKEEP)
    headings = " ".join(entry.heading for entry in changelog_entries(fix.changes))
    if _LOGGED_AS_FIX.search(headings):
        return
    if _LOGGED_AS_OTHER.search(headings) and not mentions_fix(fix.commit):
        raise SetAside(Reason.FEATURE, "by its changelog")
    message = f"{title}\n{body}"
    tells_of_fault = _SYMPTOM.search(body) or _WRONG.search(message) or _CORRECTS.search(title)
    if _OFFERS.match(action) and not tells_of_fault:
        raise SetAside(Reason.FEATURE)
    if fix.has_tests:
        return
    # The name of a merged branch is in the subject.
    if _UPKEEP.search(title) or _OF_BUILD.search(message) or _CHECKER.search(fix.commit.subject[:500]):
        raise SetAside(Reason.UPKEEP)
    if not tells_of_fault:
        raise SetAside(Reason.NO_SIGN)


def _only_renames(changes: Iterable[FileChange]) -> bool:
    """Every edit puts a name that the file did not have in place of one that it had, always the same."""
    renamed: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for change in changes:
        for block in change.blocks:
            old = [token for line in block.removed for token in change.before.tokens(line)]
            new = [token for line in block.added for token in change.after.tokens(line)]
            if len(old) != len(new):
                return False
            for was, now in (pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]):
                is_new_name = now.isidentifier() and now.encode() not in change.before.names
                if not is_new_name or renamed.setdefault(was, now) != now:
                    return False
                uses[now] += 1
    # One use of a new name may be a call of something else. A definition and its use are a renaming.
    return min(uses.values(), default=0) > 1


def _rewords(spot: Spot) -> bool:
    """Whether only the words of an error or another message change, and not what is put into it."""
    before, after = spot.change.before, spot.change.after
    removed = before.with_code(spot.block.removed)
    if not removed or len(removed) != len(spot.added):
        return False
    for was, now in zip(removed, spot.added, strict=True):
        old, new = before.lines[was - 1], after.lines[now - 1]
        statement = "".join(
            token for line in range(was - 2, was + 1) for token in before.outside_strings(line)
        )
        if not (
            before.outside_strings(was) == after.outside_strings(now)
            and _PLACEHOLDER.findall(old) == _PLACEHOLDER.findall(new)
            and _PROSE.search(old)
            and (_TELLS.search(statement) or not (statement or _OF_SCRIPT.search(old + new)))
        ):
            return False
    return True


def _runs_the_same(change: FileChange) -> bool:
    if change.path.endswith((".pyi", ".d.ts", ".d.mts", ".d.cts")):
        return True
    if change.after.language != "python":
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            before, after = map(ast.parse, _changed_part(change))
        return ast.dump(_WithoutTypes().visit(before)) == ast.dump(_WithoutTypes().visit(after))
    except (SyntaxError, ValueError, RecursionError):
        return False


def _changed_part(change: FileChange) -> list[str]:
    """Both versions of a Python file, without the top-level definitions before and after all its changes."""
    code, first, last = change.before, change.blocks[0], change.blocks[-1]

    def opens_definition(number: int) -> bool:
        above, line = code.lines[number - 2 : number]
        return not above and line.startswith(("def ", "class ", "@")) and bool(code.outside_strings(number))

    end = len(code.lines) + 1
    head = next(filter(opens_definition, range(first.line_above, 1, -1)), 1) - 1
    tail = end - next(filter(opens_definition, range(last.line_above + len(last.removed) + 2, end)), end)
    return ["\n".join(one.lines[head : len(one.lines) - tail]) for one in (code, change.after)]


class _WithoutTypes(ast.NodeTransformer):
    """Python code without what only a type checker or a reader sees."""

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Expr(value=ast.Constant()) | ast.ImportFrom(module="typing" | "typing_extensions"):
                return None
            case ast.FunctionDef() if any(_name(mark) == "overload" for mark in node.decorator_list):
                return None
            case ast.If(orelse=[]) if _name(node.test) == "TYPE_CHECKING":
                return None
            case ast.AnnAssign(target=target, value=value):
                return self.visit(ast.Assign([target], value)) if value else None
            case ast.Call(args=[_, value]) if _name(node.func) == "cast":
                return self.visit(value)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                node.returns = None
            # The annotations of a class's fields can drive a data class or a parser.
            case ast.ClassDef() if node.bases or node.decorator_list:
                fields = (field for field in node.body if isinstance(field, ast.AnnAssign))
                node.decorator_list += [field.annotation for field in fields]
            case ast.arg():
                node.annotation = None
        return self.generic_visit(node)


def _name(node: ast.expr) -> str | None:
    return getattr(node, "attr", None) or getattr(node, "id", None)
