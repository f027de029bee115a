"""Running a job on a thread of its own, while the main thread listens for Ctrl-C.

A job looks for a request to stop only between its steps, and one step, such as a large
eigendecomposition, can take many seconds. A forked child starts a worker of its own, and with it
new threads of OpenMP's, so it does not matter that it has lost its parent's.
"""

from __future__ import annotations

import atexit
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from ._library import INT, declare
from ._progress import Report

# A job is given the function to tell of its progress, which answers whether to stop.
Job = Callable[[Callable[[str, float], bool]], int]

_SECONDS_TO_STOP = 0.5
_SECONDS_BETWEEN_LOOKS = 0.1  # a signal that another thread took does not wake the main one

_thread_limit = declare("lw_thread_limit", INT, INT)

# For each job that Ctrl-C has left in the middle of a step, the event of its end.
_interrupted: list[threading.Event] = []
os.register_at_fork(after_in_child=_interrupted.clear)

# The inbox of each idle worker. Workers never end: LLVM's OpenMP can crash after the end of a
# thread that has used it. There is more than one only if a progress function starts a job.
_idle: list[SimpleQueue[Callable[[], None]]] = []
os.register_at_fork(after_in_child=_idle.clear)


def _serve(inbox: SimpleQueue[Callable[[], None]]) -> None:
    while True:
        inbox.get()()


def _take_worker() -> SimpleQueue[Callable[[], None]]:
    if _idle:
        return _idle.pop()
    inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()
    threading.Thread(target=_serve, args=(inbox,), name="layerwise", daemon=True).start()
    return inbox


def _await_interrupted() -> None:
    while _interrupted:
        if _interrupted[-1].wait(_SECONDS_BETWEEN_LOOKS):
            _interrupted.pop()


@atexit.register
def _before_exit() -> None:
    """OpenBLAS frees its buffers at exit, unless the process ends by the signal itself."""
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        _await_interrupted()


def _run_here(job: Job, report: Report) -> int:
    raised: list[BaseException] = []

    def tell(stage: str, share: float) -> bool:
        try:
            report(stage, share)
        except BaseException as error:
            raised.append(error)
        return bool(raised)

    status = job(tell)
    if raised:
        raise raised.pop()
    return status


def run(job: Job, report: Report) -> int:
    """The job's status. `report` is called on the caller's thread, and what it raises ends the job.

    `job` must hold on to all that it reads, since after Ctrl-C it may outlast this call.
    """
    if threading.current_thread() is not threading.main_thread():
        return _run_here(job, report)
    _await_interrupted()
    try:
        inbox = _take_worker()
    except RuntimeError:  # no memory for its stack, or the interpreter is shutting down
        return _run_here(job, report)
    limit = _thread_limit(0)
    messages: SimpleQueue[Any] = SimpleQueue()
    replies: SimpleQueue[None] = SimpleQueue()
    stopping, ended = threading.Event(), threading.Event()

    def tell(stage: str, share: float) -> bool:
        if not stopping.is_set():
            messages.put((stage, share))
            replies.get()
        return stopping.is_set()

    def work() -> None:
        outcome: int | BaseException
        try:
            _thread_limit(limit)
            outcome = job(tell)
        except BaseException as error:
            outcome = error
        _idle.append(inbox)
        ended.set()
        messages.put(outcome)

    inbox.put(work)
    try:
        while True:
            message = None
            with suppress(Empty):
                message = messages.get(timeout=_SECONDS_BETWEEN_LOOKS)
            if isinstance(message, tuple):
                report(*message)
                replies.put(None)
            elif message is not None:
                break
    except BaseException as error:
        stopping.set()
        replies.put(None)
        _interrupted.append(ended)
        ended.wait(_SECONDS_TO_STOP if isinstance(error, KeyboardInterrupt) else None)
        raise
    if isinstance(message, BaseException):
        raise message
    return int(message)
