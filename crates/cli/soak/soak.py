#!/usr/bin/env python3
"""Loads a server on loopback with 256 bots while some crash and rejoin and garbage arrives.

Usage, on Linux: soak.py FORESHOCK [SECONDS [SCENARIO]]
Prints the server's tick rate, CPU time and memory every 30 seconds, then the bots' results.
"""

import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

STEADY, CRASHING = 224, 32
CRASH_PERIOD, ROW_PERIOD = 20, 30
GARBAGE_PER_SECOND = 1000


def read_metrics(http: str) -> dict[str, float]:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    lines = opener.open(f"http://{http}/metrics").read().decode().splitlines()
    pairs = (line.removeprefix("foreshock_").split() for line in lines if line[0] != "#")
    return {name: float(value) for name, value in pairs}


def sample(pid: int, http: str) -> dict[str, float]:
    stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return read_metrics(http) | {
        "time": time.monotonic(),
        "cpu": (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK"),
        "mib": int(stat[21]) * os.sysconf("SC_PAGESIZE") / 2**20,
    }


def print_row(start: float, before: dict[str, float], now: dict[str, float]) -> None:
    gain = {name: value - before.get(name, 0) for name, value in now.items()}
    ticks, dropped = gain["ticks_total"], gain['datagrams_total{event="dropped"}']
    print(
        f"{now['time'] - start:4.0f} s  {ticks / gain['time']:5.2f} Hz"
        f"  lost {gain['ticks_lost_total']:3.0f}  CPU {1000 * gain['cpu'] / ticks:5.2f} ms/tick"
        f"  {now['mib']:5.1f} MiB  players {now['players']:3.0f}  joins {gain['joins_total']:3.0f}"
        f"  hits {gain['hits_total']:6.0f}  dropped {dropped:6.0f}  load {os.getloadavg()[0]:.1f}",
        flush=True,
    )


def garbage(rng: random.Random) -> bytes:
    """Noise of any length, a short header, or the shape of a connection request."""
    prefix, length = rng.choice([(b"", rng.randrange(1500)), (b"", rng.randrange(30)), (b"\0", 1077)])
    return prefix + rng.randbytes(length)


def soak(binary: str, seconds: int, scenario: str, folder: Path, children: list[subprocess.Popen]) -> int:
    def start(*args: object, **streams: object) -> subprocess.Popen:
        children.append(subprocess.Popen([binary, *map(str, args), "--key", folder / "key"], **streams))
        return children[-1]

    def bots(first: int, count: int, duration: float) -> subprocess.Popen:
        flags = ["--first-player", first, "--count", count, "--duration", f"{max(duration, 0):.0f}s"]
        quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        return start("bots", "--connect", address, "--json", *flags, **quiet)

    subprocess.run([binary, "token", "--new-key", folder / "key"], check=True, capture_output=True)
    log, free = folder / "log", "127.0.0.1:0"
    flags = ["--listen", free, "--http", free, "--log-format", "json"]
    server = start("serve", scenario, *flags, stderr=log.open("w"))
    while "listening" not in log.read_text():
        if server.poll() is not None:
            sys.exit(log.read_text())
        time.sleep(0.1)
    listening = json.loads(log.read_text().splitlines()[0])
    address, http = listening["address"], listening["http"]
    target = ("127.0.0.1", int(address.rpartition(":")[2]))

    steady, crashing = bots(0, STEADY, seconds), bots(STEADY, CRASHING, seconds)
    first = before = sample(server.pid, http)
    rng, noise = random.Random(1), socket.socket(type=socket.SOCK_DGRAM)
    for tenth in range(1, 10 * seconds + 1):
        time.sleep(max(0, first["time"] + tenth / 10 - time.monotonic()))
        for _ in range(GARBAGE_PER_SECOND // 10):
            noise.sendto(garbage(rng), target)
        if tenth % (10 * ROW_PERIOD) == 0:
            now = sample(server.pid, http)
            print_row(first["time"], before, now)
            before = now
        if tenth % (10 * CRASH_PERIOD) == 50:
            crashing.kill()
            crashing = bots(STEADY, CRASHING, seconds - tenth / 10)
    print("in all:")
    print_row(first["time"], first, sample(server.pid, http))
    for group in (steady, crashing):
        print(json.dumps(json.loads(group.communicate()[0])))
    server.terminate()
    return int(any(child.wait() for child in (steady, crashing, server)))


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    seconds = int(sys.argv[2]) if len(sys.argv) > 2 else 300
    scenario = sys.argv[3] if len(sys.argv) > 3 else str(Path(__file__).with_name("brawl-256.toml"))
    children: list[subprocess.Popen] = []
    with tempfile.TemporaryDirectory() as folder:
        try:
            return soak(sys.argv[1], seconds, scenario, Path(folder), children)
        finally:
            for child in children:
                child.kill()


if __name__ == "__main__":
    sys.exit(main())
