"""Bytes to text, for every reader of files that people save."""

import chardet

# Left to choose among all encodings, chardet takes short Windows-1252 files for something else.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251")
NOT_TEXT = "this is not text in UTF-8, UTF-16, Windows-1252 or Windows-1251; save it as UTF-8"


def decode(data: bytes, errors: str = "strict") -> str:
    """`errors` is as for `bytes.decode`."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    return data.decode(found["encoding"] or "utf-8", errors)
