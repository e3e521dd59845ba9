"""The memory that is left in a mocked cgroup."""

from pathlib import Path

import pytest
from helpers import write

from lda_cli.runtime import machine

MB = 10**6


@pytest.fixture
def mock_cgroup(monkeypatch):
    def create_cgroup(membership, directory, files):
        for name, content in files.items():
            write(f"cgroups/{directory}/{name}", f"{content}\n")
        monkeypatch.setattr(machine, "CGROUPS", Path("cgroups"))
        monkeypatch.setattr(machine, "MEMBERSHIP", write("membership", membership + "\n"))

    return create_cgroup


@pytest.mark.parametrize("path", ["job", "my job", "job/task"])
def test_cgroup_v2_leaves_the_limit_less_the_unreclaimable_usage(mock_cgroup, path):
    statistics = f"anon {89_900 * MB}\nactive_file {20 * MB}\ninactive_file {30 * MB}"
    files = {"memory.max": 90_000 * MB, "memory.current": 89_950 * MB, "memory.stat": statistics}
    mock_cgroup(f"0::/{path}", path.partition("/")[0], files)
    assert machine.usable_memory() == 100 * MB


def test_cgroup_v1_counts_the_page_cache_of_descendants(mock_cgroup):
    statistics = f"inactive_file 0\ntotal_inactive_file {50 * MB}"
    files = {"memory.limit_in_bytes": 90_000 * MB, "memory.usage_in_bytes": 89_950 * MB, "memory.stat": statistics}
    mock_cgroup("4:memory:/my job", "memory/my job", files)
    assert machine.usable_memory() == 100 * MB
