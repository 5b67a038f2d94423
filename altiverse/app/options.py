"""Options that several commands take."""

import re

from altiverse.errors import AltiverseError


def pixels(size: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{3,4})[xX×]([0-9]{3,4})", size)
    if match is None:
        raise AltiverseError(f'--size takes a width and a height from 100 to 9999, such as 1280x720, not "{size}"')
    return int(match[1]), int(match[2])
