"""Phrases that messages share."""

from collections.abc import Iterable


def spell_some(items: Iterable[str], most: int = 12) -> str:
    listed = list(items)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if listed[most:] else "")


def quote_some(items: Iterable[str], most: int = 5) -> str:
    return spell_some((repr(item[:60]) for item in items), most)


def option(name: str, value: object) -> str:
    """A keyword and its flag, since a message may be read in Python or on the command line."""
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        is_off = f"--{flag} none" if name == "labels" else f"--no-{flag}"
        return f"{name}={value} ({f'--{flag}' if value else is_off})"
    typed = f"'{value}'" if " " in str(value) else value
    return f"{name}={value!r} (--{flag} {typed})"
