"""Names that come from the file system, which need not be UTF-8."""

import re

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def readable_name(name: str) -> str:
    """With a byte that is not UTF-8 spelled out, as \\xe9. Libraries refuse it otherwise.

    Guessing its encoding instead could give two files one name.
    """
    if name.isascii():
        return name
    return _UNDECODED_BYTE.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:x}", name)
