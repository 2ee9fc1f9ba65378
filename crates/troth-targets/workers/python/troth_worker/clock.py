"""Freezes the time of day. Monotonic clocks keep running, so sleeps and timeouts still work."""

from __future__ import annotations

import datetime
import gc
import time


def freeze(microseconds: int) -> None:
    seconds = microseconds / 1e6
    moment = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc) + datetime.timedelta(microseconds=microseconds)
    gmtime, localtime, strftime = time.gmtime, time.localtime, time.strftime
    vars(time).update(
        time=lambda: seconds,
        time_ns=lambda: microseconds * 1000,
        gmtime=lambda at=None: gmtime(seconds if at is None else at),
        localtime=lambda at=None: localtime(seconds if at is None else at),
        strftime=lambda form, at=None: strftime(form, at or localtime(seconds)),
    )

    def now(_: type, tz: datetime.tzinfo | None = None) -> datetime.datetime:
        return moment.astimezone(tz) if tz else moment.astimezone().replace(tzinfo=None)

    # Changed in place, because a subclass would fail the exact type checks of libraries written in C.
    # `today` follows `time.time` by itself.
    methods = gc.get_referents(vars(datetime.datetime))[0]
    methods.update(now=classmethod(now), utcnow=classmethod(lambda _: moment.replace(tzinfo=None)))
