"""A name as the core has parsed it. A token that no family reads gets the name refused."""

from collections.abc import Collection
from typing import NamedTuple

from similis import _core
from similis.results.warnings import warn_of_entry


class Token(NamedTuple):
    key: str
    text: str
    number: float
    words: tuple[str, ...]
    is_default: bool

    def __str__(self) -> str:
        key = self.key.rpartition(".")[2]
        is_bare = self.text == key or self.key in ("scoring", "statistic")
        return self.text if is_bare else f"{key}={self.text}"


class Parsed(NamedTuple):
    """Plain data, which a compiler can take as a constant."""

    name: str
    family: str
    lower_is_closer: bool
    high: float
    tokens: tuple[Token, ...]


def parse(name: str) -> Parsed:
    if "/" in name:
        warn_of_entry(_core.find_entry(name, {}))
    found = _core.describe(name)
    tokens = tuple(
        Token(t.key, t.text, t.number, tuple(t.words), t.is_default) for t in _core.tokens_of(name)
    )
    return Parsed(found.name, found.family, found.direction == "lower", found.range[1], tokens)


class UnsupportedTokenError(Exception):
    """With the reason, and the values that could stand in the token's place."""

    def __init__(self, token: Token, reason: str = "", instead: Collection[str] = ()) -> None:
        super().__init__(token, reason, instead)
        self.token, self.reason, self.instead = token, reason, instead


class Tokens:
    """Hands out the tokens' values, and notes which have been asked for."""

    def __init__(self, parsed: Parsed) -> None:
        self.name, self.family = parsed.name, parsed.family
        self._tokens = {token.key: token for token in parsed.tokens}
        self._read: set[str] = set()

    def has(self, key: str) -> bool:
        """Whether a flag is set, or a token has a value. Only a flag counts as read by this."""
        token = self._tokens.get(key)
        if token is not None and token.text == key:
            self._read.add(key)
        return token is not None

    def words(self, key: str, known: Collection[str], reason: str = "") -> tuple[str, ...]:
        """The steps of a list, or else one choice or unit. `reason` says why others are refused."""
        if key not in self._tokens:
            return ()
        token = self._tokens[key]
        self._read.add(key)
        if any(word not in known for word in token.words):
            raise UnsupportedTokenError(token, reason, list(known))
        return token.words

    def word(self, key: str, known: Collection[str], reason: str = "") -> str:
        """Empty if the token has no word."""
        return "".join(self.words(key, known, reason))

    def number(self, key: str, units: Collection[str] = ()) -> float:
        """0 if the token has no value."""
        self.words(key, units)
        return self._tokens[key].number if key in self._tokens else 0.0

    def refuse_word(self, key: str, reason: str, instead: Collection[str]) -> None:
        """For a token that must be a number."""
        if key in self._tokens and self._tokens[key].words:
            raise UnsupportedTokenError(self._tokens[key], reason, instead)

    def refuse_unread(self) -> None:
        for token in self._tokens.values():
            if token.key not in self._read and not token.is_default:
                raise UnsupportedTokenError(token)
