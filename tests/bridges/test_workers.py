"""The worker processes that JAGS and R run in."""

import os
import threading

from nondetect.bridges import workers


def test_stopped_workers_leave_no_thread_to_race_with_the_exit():
    workers.stop()
    before = set(threading.enumerate())
    for _ in range(8):
        assert workers.submit("test", os.getpid).result() != os.getpid()
        workers.stop()
        assert set(threading.enumerate()) <= before
