"""The project lock has one holder at a time, whether or not that holder had to wait for it."""

import threading
from contextlib import ExitStack

import pytest

from encyclopedia.cache.directory import acquire_project_lock
from encyclopedia.diagnostics import Refusal


def assert_lock_times_out(directory):
    with (
        pytest.raises(Refusal, match=r"timed out after 0\.2 s waiting for the project lock"),
        acquire_project_lock(directory, timeout=0.2),
    ):
        pass


def test_second_holder_times_out_until_lock_is_released(tmp_path):
    with acquire_project_lock(tmp_path):
        assert_lock_times_out(tmp_path)
    with acquire_project_lock(tmp_path, timeout=0.2):
        pass


def test_waiter_reports_progress_and_then_holds_lock(tmp_path):
    progress_reports, thread_count = [], threading.active_count()
    with ExitStack() as first_holder:
        first_holder.enter_context(acquire_project_lock(tmp_path))

        def release_first_holder(*report):
            progress_reports.append(report)
            first_holder.close()

        with acquire_project_lock(tmp_path, release_first_holder, timeout=10):
            assert progress_reports == [("Waiting for another command", 0, 0)]
            # A leftover thread would prevent the build from forking its workers.
            assert threading.active_count() == thread_count
            assert_lock_times_out(tmp_path)
