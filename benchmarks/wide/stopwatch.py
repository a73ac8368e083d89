"""Times things by kind and name, and goes on after a failure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from benchmarks.peers.row import clocks


class Absent(Exception):
    """There is no such thing to ask for, so the summary lists it as not timed."""


class Stopwatch:
    def __init__(self) -> None:
        self.failed: list[str] = []
        self._seconds: dict[str, dict[str, float]] = defaultdict(dict)
        self._untimed: dict[str, list[str]] = {}

    @contextmanager
    def timing(self, kind: str, name: str) -> Iterator[None]:
        before = clocks()
        try:
            yield
        except Absent:
            return
        except Exception as error:
            self.failed.append(name)
            print(f"Failed: {name}: {error!r:.300}", flush=True)
            return
        wall, cpu = (now - then for now, then in zip(clocks(), before, strict=True))
        self._seconds[kind][name] = wall
        print(f"{wall:8.3f} s, {cpu:8.3f} s of CPU  {name}", flush=True)

    def expect(self, kind: str, names: Iterable[str]) -> None:
        """Those of `names` that begin no timed name are reported as not timed."""
        timed = [f"{name} " for name in self._seconds[kind]]
        self._untimed[kind] = [n for n in names if not any(t.startswith(f"{n} ") for t in timed)]

    def summary(self) -> str:
        lines = []
        for kind, seconds in self._seconds.items():
            ranked = sorted(seconds.items(), key=lambda item: -item[1])
            lines.append(f"\n{len(ranked)} {kind}: median {ranked[len(ranked) // 2][1]:.3f} s")
            lines += [f"{each:8.3f} s  {name}" for name, each in ranked[:8]]
            lines.append(f"Not timed: {', '.join(self._untimed.get(kind, ())) or 'none'}")
        return "\n".join(lines)
