"""The CPUs, memory and disk that this process may use, container limits included."""

import contextlib
import ctypes
import itertools
import math
import os
import resource
import shutil
from collections.abc import Iterator
from pathlib import Path

from lda_cli.errors import LdaError

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")
RECLAIMABLE_COUNTERS = ("active_file", "inactive_file", "slab_reclaimable")  # of memory.stat


def _read_text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def _fields(path: Path) -> list[str]:
    return _read_text(path).split()


def _groups(controller: str) -> Iterator[Path]:
    """This process's control group and its ancestors, any of which may set a limit."""
    for entry in filter(None, _read_text(MEMBERSHIP).split("\n")):  # a cgroup's path may hold spaces
        controllers, _, path = entry.partition(":")[2].partition(":")
        if controllers == "" or controller in controllers.split(","):
            # Version 1 may list `cpuacct,cpu` here, and mount them as `cpu,cpuacct` with a link called `cpu`.
            mounts = {controllers, ",".join(sorted(controllers.split(","))), controller if controllers else ""}
            group = Path(path.lstrip("/"))
            yield from (CGROUPS / mount / ancestor for mount in mounts for ancestor in (group, *group.parents))


def allowed_cpus() -> set[int]:
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(os.cpu_count() or 1))


def usable_cpus() -> int:
    cpus = len(allowed_cpus())
    for group in _groups("cpu"):
        quota = _fields(group / "cpu.max") or _fields(group / "cpu.cfs_quota_us") + _fields(group / "cpu.cfs_period_us")
        if len(quota) == 2 and quota[0].isdigit():
            cpus = min(cpus, math.ceil(int(quota[0]) / int(quota[1])))
    return cpus


def _read_memory_usage(group: Path) -> int:
    """Return the bytes that all processes in a cgroup hold, less the caches that the kernel can reclaim."""
    usage = _fields(group / "memory.current") or _fields(group / "memory.usage_in_bytes") or ["0"]
    statistics = dict(itertools.batched(_fields(group / "memory.stat"), 2, strict=True))
    # In cgroup v1, only the `total_` counters include the descendants.
    caches = (statistics.get(f"total_{name}", statistics.get(name, 0)) for name in RECLAIMABLE_COUNTERS)
    return int(usage[0]) - sum(map(int, caches))


def usable_memory() -> int:
    """Bytes that this process could still allocate."""
    page = resource.getpagesize()
    mapped, resident = (int(pages) * page for pages in _fields(Path("/proc/self/statm"))[:2] or ("0", "0"))
    limits = [os.sysconf("SC_PHYS_PAGES") * page - resident]
    with contextlib.suppress(ValueError):
        status = _fields(Path("/proc/meminfo"))
        limits.append(int(status[status.index("MemAvailable:") + 1]) * 1024)
    for group in _groups("memory"):
        # Past `memory.high` a process is not killed, but it is slowed almost to a stop.
        files = "memory.max", "memory.high", "memory.limit_in_bytes"
        stated = [limit for name in files for limit in _fields(group / name)]
        limits += [int(limit) - max(resident, _read_memory_usage(group)) for limit in stated if limit.isdigit()]
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(address_space - mapped)
    return max(0, min(limits))


def release_memory() -> None:
    """glibc keeps what each thread has freed for that thread alone, unless it is told to give it back."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def require_memory(needed: float, job: str, advice: str = "") -> None:
    if needed > 1e6 and needed > (free := usable_memory()):
        raise LdaError(f"{job} needs about {_size(needed)} of memory, but {_size(free)} is available. {advice}".strip())


def require_disk(folder: Path, needed: float, advice: str) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise LdaError(f"the output needs about {_size(needed)} of disk, but {_size(free)} is free. {advice}")
