"""Timing whole processes, side by side."""

import statistics
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil


def seconds(command, cwd, env, codes=(0, 1)):
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert done.returncode in codes, done.stderr.decode()
    return time.perf_counter() - started


def medians(rounds, **timers):
    """The timers take turns, so that a noisy moment hits them all alike. A first round warms the caches."""
    times = [{name: timer() for name, timer in timers.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(each[name] for each in times) for name in timers}


def peak_megabytes(command, cwd: Path, env):
    """The most that a process and its children hold at once, counting a page that they share once."""
    process = psutil.Popen(list(map(str, command)), cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            memories = [each.memory_full_info() for each in (process, *process.children(recursive=True))]
            peak = max(peak, sum(getattr(memory, "pss", memory.rss) for memory in memories))
        time.sleep(0.005)
    return peak / 1e6


def print_table(header, rows):
    print("", "| " + " | ".join(header) + " |", "|" + "---|" * len(header), sep="\n")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
