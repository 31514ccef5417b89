import sys

import pytest

IS_OLDEST = sys.version_info < (3, 11)
# These share out the slow tests that would show the same in both environments.
only_in_oldest = pytest.mark.skipif(not IS_OLDEST, reason="The other environment runs it")
only_in_recent = pytest.mark.skipif(IS_OLDEST, reason="The other environment runs it")


class NoneSkippedTwice:
    """A plugin that fails the run if it skips a test that the other environment skipped too.

    No one environment has every framework, so each skips some tests. pytest's cache carries the list between the runs.
    """

    def __init__(self):
        self._skipped = set()
        self._twice = set()

    def pytest_runtest_logreport(self, report):
        if report.skipped and not hasattr(report, "wasxfail"):
            self._skipped.add(report.nodeid)

    pytest_collectreport = pytest_runtest_logreport

    def pytest_sessionfinish(self, session):
        cache = session.config.cache
        by_environment = cache.get("pausepoint/skipped", {})
        cache.set("pausepoint/skipped", {**by_environment, sys.prefix: sorted(self._skipped)})
        elsewhere = [name for prefix, names in by_environment.items() if prefix != sys.prefix for name in names]
        self._twice = {max(ours, theirs) for ours in self._skipped for theirs in elsewhere if _overlap(ours, theirs)}
        if self._twice:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        for name in sorted(self._twice):
            terminalreporter.write_line(f"FAILED {name}: CI must run it, and both environments skip it", red=True)


def _overlap(one, other):
    """Either may name a whole file or folder."""
    outer, inner = sorted([one, other])
    return inner == outer or inner.startswith((f"{outer}::", f"{outer}/"))
