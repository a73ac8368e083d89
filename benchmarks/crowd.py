"""Simulated listeners who vote at once over HTTP, resend as the page does, and note each answer."""

import asyncio
import random
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import count, product
from typing import Any

import aiohttp
import numpy as np
import soundfile

from benchmarks.lab import Lab, require, until, zipped
from phonoscope.listening.votes import ROLES

LISTENERS = 200
# The paper's design: nine candidates, with pools of thirty clips and batches of thirty.
_CANDIDATES = ("s_z", "s_th", "f_v", "d_dh", "l_n", "ih_iy", "ae_eh", "b_p", "g_k")
_POOL = 30
ABOUT = {"step": "about", "first_language": "simulated", "training": "none"}
_OPTIONS = ("first", "second", "equal", "neither")


def open_study(lab: Lab) -> Any:
    """Its clips are noise."""
    noise, files, table = np.random.default_rng(0), {}, "candidate,role,file\n"
    for number, (candidate, role, _) in enumerate(product(_CANDIDATES, ROLES, range(_POOL))):
        soundfile.write(wav := BytesIO(), noise.normal(0, 0.1, 1600), 16_000, format="WAV")
        files[f"{number}.wav"] = wav.getvalue()
        table += f"{candidate},{role},{number}.wav\n"
    return lab.post(
        "studies/from-clips",
        data={"name": "Simulated", "synthetic": True, "practice": False, "headphone_check": False},
        files={"clips": ("clips.zip", zipped(files | {"clips.csv": table.encode()}))},
    )


def stored_votes(lab: Lab) -> list[Any]:
    votes: list[Any] = []
    while page := lab.get(f"studies/1/votes?limit=10000&offset={len(votes)}")["items"]:
        votes += page
    return votes


class Crowd:
    """Each vote's `response_ms` is a serial number, by which it is found again."""

    def __init__(self, address: str, study: Any, pause: float) -> None:
        self.pause = pause  # mean seconds before each vote; it may be changed meanwhile
        self.acknowledged: dict[int, str] = {}  # each vote's meaning
        self.waits: list[float] = []  # seconds from sending each until it was acknowledged
        self.refusals: Counter[str] = Counter()  # what failed requests were told
        self.resent = 0
        self._address, self._study = address, study
        self._sides = {(each["p1"]["ipa"], each["p2"]["ipa"]) for each in study["candidates"]}
        self._serials, self._names = count(), count()
        self._random, self._stopping = random.Random(0), False
        self._failure: BaseException | None = None

    @contextmanager
    def voting(self) -> Iterator[None]:
        """When the block ends, every vote that was sent has been acknowledged."""

        def run() -> None:
            try:
                asyncio.run(self._all(self._listen))
            except BaseException as error:
                self._failure = error

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping = True
            thread.join(600)
        require(not (thread.is_alive() or self._failure), f"listeners are stuck: {self._failure!r}")

    def wait_for(self, votes: int) -> None:
        wanted = len(self.acknowledged) + votes
        until(lambda: self._failure or len(self.acknowledged) >= wanted, pause=0.02)
        require(not self._failure, f"a listener failed: {self._failure!r}")

    def require_all_once(self, stored: list[Any]) -> None:
        found = sorted((vote["response_ms"], vote["choice"]) for vote in stored)
        require(
            found == sorted(self.acknowledged.items()),
            f"the {len(found)} stored votes are not the {len(self.acknowledged)} acknowledged",
        )

    def joined(self) -> list[Any]:
        """Each listener's first trial."""
        return asyncio.run(self._all(self._join))

    def rush(self, screens: list[Any], votes_each: int) -> None:
        """With no pause between votes."""
        each = iter(screens)

        async def vote(session: aiohttp.ClientSession) -> None:
            screen = next(each)
            for _ in range(votes_each):
                screen = await self._vote(session, screen)

        asyncio.run(self._all(vote))

    async def _all(self, act: Any) -> list[Any]:
        async with aiohttp.ClientSession(
            self._address,
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
        ) as session:
            return await asyncio.gather(*(act(session) for _ in range(LISTENERS)))

    async def _listen(self, session: aiohttp.ClientSession) -> None:
        screen = {"step": "done"}
        while not self._stopping:
            if screen["step"] == "done":
                screen = await self._join(session)
            if self.pause:
                await self._ask(session, f"/listen/{screen['key']}/clips/{screen['trial']}")
            await self._ponder()
            screen = await self._vote(session, screen)

    async def _ponder(self) -> None:
        since, share = time.monotonic(), self._random.uniform(0, 2)
        while not self._stopping and (left := since + share * self.pause - time.monotonic()) > 0:
            await asyncio.sleep(min(left, 1))  # The pause may be shortened meanwhile.

    async def _join(self, session: aiohttp.ClientSession) -> Any:
        link = self._study["link"].rpartition("/")[2]
        joined = await self._ask(
            session, f"/listen/{link}/join?PROLIFIC_PID={next(self._names)}", {}
        )
        return await self._ask(session, f"/listen/{joined['key']}/answers", ABOUT)

    async def _vote(self, session: aiohttp.ClientSession, screen: Any) -> Any:
        serial, option = next(self._serials), self._random.choice(_OPTIONS)
        ballot = {"trial": screen["trial"], "option": option, "replays": 0, "response_ms": serial}
        sent = time.perf_counter()
        following = await self._ask(
            session, f"/listen/{screen['key']}/answers", {"step": "trial"} | ballot
        )
        self.waits.append(time.perf_counter() - sent)
        is_p1_first = tuple(sound["ipa"] for sound in screen["sounds"]) in self._sides
        meanings = ("p1", "p2") if is_p1_first else ("p2", "p1")
        self.acknowledged[serial] = dict(zip(_OPTIONS, meanings, strict=False)).get(option, option)
        return following

    async def _ask(self, session: aiohttp.ClientSession, path: str, body: Any = None) -> Any:
        for attempt in range(600):
            self.resent += attempt == 1 and "option" in (body or ())
            with suppress(aiohttp.ClientError):
                async with session.request("GET" if body is None else "POST", path, json=body) as r:
                    if r.ok:
                        return await (r.read() if body is None else r.json())
                    require(r.status >= 500, f"refused: {await r.text()}")
                    self.refusals[f"{r.status} {await r.text()}"] += 1
            await asyncio.sleep(1)
        raise TimeoutError("the server stayed away for ten minutes")
