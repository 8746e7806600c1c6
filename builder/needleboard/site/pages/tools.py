"""A page per tool across its entries, and the list of tools."""

from needleboard.formats.fields import fold
from needleboard.public.model import Entry
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

_TOOLS_PER_PAGE = 100
_ENTRIES_PER_PAGE = 200


def write(site: Site) -> None:
    places = {board.id: place for place, board in enumerate(site.view.boards)}
    by_tool: dict[str, list[Entry]] = {}
    for entry in sorted(site.view.entries.values(), key=lambda entry: (places[entry.board], entry.id)):
        by_tool.setdefault(site.tool_pages[entry.id], []).append(entry)
    tools = sorted(by_tool.items(), key=lambda tool: fold(tool[1][0].submission.tool))
    for pager, some in paged("/tools/", chunks(tools, _TOOLS_PER_PAGE)):
        site.page(pager, "tool_index.html", "Tools", search="Every tool and its entries.", tools=some)
    for address, entries in tools:
        submission = entries[0].submission
        for pager, page in paged(address, chunks(entries, _ENTRIES_PER_PAGE)):
            by_track: dict[str, list[Entry]] = {}
            for entry in page:
                by_track.setdefault(entry.submission.track, []).append(entry)
            summary = f"Tool by {submission.organization}, on every track."
            site.page(pager, "tool.html", submission.tool, search=summary, entries=entries, by_track=by_track)
