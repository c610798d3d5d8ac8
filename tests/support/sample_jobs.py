"""Job functions that tests run in a worker process."""

import os
import time

from daypart.core.errors import DaypartError


def count_until_cancelled(*, job):
    count = 0
    while not job.is_cancelled():
        count += 1
        job.report_progress(0.5, "counting", count)
        time.sleep(0.01)
    return count


def ignore_cancellation(*, job):
    job.report_progress(0.1, "deaf", True)
    time.sleep(600)


def get_process_id(*, job):
    return os.getpid()


def raise_user_error(*, job):
    raise DaypartError("The file has no ratings.")


def divide_by_zero(*, job):
    return 1 / 0


def exit_process(*, job):
    os._exit(1)
