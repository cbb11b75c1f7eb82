"""Tests that run in the background, for a subject whose turn has not come."""

from concurrent.futures import Future, wait

_running: set[Future[None]] = set()


def join(work: Future[None]) -> None:
    _running.add(work)
    work.add_done_callback(_running.discard)


def wait_until_alone() -> None:
    """Before tests whose failure must not be the doing of others, as when both want one port."""
    wait([*_running])
