"""The bots that are known by name, and those that users describe in a file."""

from functools import cache
from pathlib import Path

from pydantic import Field

from needleboard.formats.fields import Model, Name, Pattern, Text
from needleboard.store.parsing.parse import load_valid_yaml


class Bot(Model):
    """How to call a bot, and how to know its answer."""

    tool: Name
    logins: list[Name] = Field(min_length=1)
    # What calls it: a comment, a request for its review, or with neither the pull request itself.
    comment: Text | None = None
    reviewer: Name | None = None
    # The check run in which it reports its progress.
    check: Name | None = None
    # The words in that check which mean that the bot will try again by itself.
    retrying: Text | None = None
    # Where each repository has to be enabled, if installing the bot on the account is not enough.
    enable_in: Text | None = None
    # Whether it does its work in GitHub Actions.
    needs_actions: bool = False
    edits_description: bool = False
    # Exact words in a comment that is on no line. They show that the review is over, is yet to come, did not
    # happen, or was less than the product gives.
    finished: list[Text] = Field([])
    working: list[Text] = Field([])
    failures: list[Text] = Field([])
    limited: list[Text] = Field([])
    # Finds how long a failure asks us to wait, in groups named `hours`, `minutes` and `seconds`.
    pause: Pattern | None = None
    # Finds a line comment's severity, in its first group.
    severity: Pattern | None = None
    # What is left out of every comment: `<details>` blocks with these titles, and text.
    sections: list[Pattern] = Field([])
    boilerplate: list[Pattern] = Field([])

    def posts_as(self, login: str) -> bool:
        return account(login) in map(account, self.logins)


def marker_in(text: str, markers: list[str]) -> str | None:
    """The first of a bot's markers that a text holds, in any letter case."""
    folded = text.casefold()
    return next((marker for marker in markers if marker.casefold() in folded), None)


def account(login: str) -> str:
    """A login as it is compared: GraphQL leaves out the `[bot]` that REST adds."""
    return login.strip().casefold().removeprefix("@").removesuffix("[bot]")


@cache
def known_bots() -> dict[str, Bot]:
    return load_valid_yaml(dict[str, Bot], Path(__file__).with_name("bots.yaml"))


def find_bot(name: str) -> Bot | None:
    """The bot of this name, or the one that this YAML file describes."""
    if name.lower().endswith((".yaml", ".yml")):
        return load_valid_yaml(Bot, Path(name))
    return known_bots().get(name.strip().casefold())


def bot_behind(login: str) -> Bot:
    """The known bot that has this login, or else a bot with that login and no markers."""
    known = next((bot for bot in known_bots().values() if bot.posts_as(login)), None)
    return known or Bot.model_construct(tool=login, logins=[login])


def named_author(author: str) -> Bot:
    """What `--author` means: a bot, its file, or logins with commas between them."""
    if bot := find_bot(author):
        return bot
    logins = [login for given in author.split(",") for login in bot_behind(given).logins]
    return Bot.model_construct(tool=author, logins=logins)
