"""Prints every log record, whatever its level and handler, so that Troth can look for secrets in it."""

from __future__ import annotations

import logging
import sys
from typing import Any


def overhear() -> None:
    make = logging.getLogRecordFactory()

    def make_and_print(*arguments: Any, **named: Any) -> logging.LogRecord:
        record = make(*arguments, **named)
        print(record.msg, record.args, file=sys.stderr)
        return record

    logging.setLogRecordFactory(make_and_print)
    logging.getLogger().setLevel(logging.NOTSET)
