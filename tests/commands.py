"""Runs the `altiverse` command in this process, since a new one takes seconds to load its kernels."""

import contextlib
import io
from typing import NamedTuple
from unittest import mock

from altiverse.app import cli


class Result(NamedTuple):
    status: int
    out: str
    err: str


def altiverse(*arguments):
    out, err, status = io.StringIO(), io.StringIO(), 0
    with (
        mock.patch("sys.argv", ["altiverse", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            cli.main()
        except SystemExit as exit:
            status = exit.code or 0
    if isinstance(status, str):
        return Result(1, out.getvalue(), err.getvalue() + status)
    return Result(status, out.getvalue(), err.getvalue())
