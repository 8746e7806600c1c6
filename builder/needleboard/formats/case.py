"""`benchmark/cases/<id>.yaml`: what a tool is given. Always public."""

from pydantic import Field

from .fields import Id, InnerPath, Label, Model, Name, Ordinal, Text, Url
from .truth import Location

# These fields lead to the repository, where the fix follows, so a held case may not have them.
HISTORY_FIELDS = ("url", "commit", "commits", "clone")


class Case(Model):
    """One task for a tool. The id is the file's name."""

    repo: Name = Field(description="The repository that the code comes from, such as `acme/shop`.")
    language: Name = Field(description="The main programming language.")
    held: bool = Field(False, description="Whether the truth is kept in the held folder.")
    private_code: bool = Field(
        False, description="Whether a held case's `source` and `diff` are in the held folder too."
    )
    draft: bool = Field(False, description="A draft counts nowhere until it is accepted.")
    title: Text | None = Field(None, description="A title that does not give the bug away.")
    url: Url | None = Field(None, description="Where the code or change can be seen. Not on a held case.")
    commit: Label | None = Field(None, description="The commit with the bug in it. Not on a held case.")
    commits: dict[Id, Label] = Field(
        {},
        description="For tracks that need a different commit, the one that tools run on. Not on a held case.",
    )
    clone: Text | None = Field(
        None, description="A git address or local path to take `commit` from when there is no `source`."
    )
    source: InnerPath | None = Field(None, description="A folder or archive of the code, under `benchmark/`.")
    diff: InnerPath | None = Field(None, description="The file, under `benchmark/`, of the change to review.")
    scope: list[InnerPath] = Field([], description="The files or folders that the tool should look at.")
    lines: list[Location] = Field(
        [], description="The stretches of the scope to look at, such as a part of a large file. Default: all."
    )
    prompt: Text | None = Field(None, description="The instruction for the tool. Default: the track's.")
    public_test: Text | None = Field(
        None,
        description="A shell command that runs the tests which a tool may see. The tool gets its output "
        "before another attempt.",
    )
    environment: Id | None = Field(None, description="The environment that its tools and checks run in.")
    tracks: list[Id] | None = Field(None, min_length=1, description="The tracks it is in. Default: all.")
    edition: Ordinal = Field(1, description="The first edition that it is in.")

    def lines_on(self, track: str) -> list[Location]:
        return [stretch for stretch in self.lines if stretch.track in (None, track)]

    def is_in(self, track: str, edition: int | None = None) -> bool:
        """Whether the case is on a track's boards, in one edition or in any."""
        in_edition = edition is None or self.edition <= edition
        return in_edition and not self.draft and (self.tracks is None or track in self.tracks)
