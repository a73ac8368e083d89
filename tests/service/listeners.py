"""A simulated listener who talks to the listener's own endpoints, as the page does."""

from fastapi.testclient import TestClient

from tests.helpers import answer, role_by_ear

ABOUT = {"step": "about", "first_language": "Welsh", "training": "none"}


class Listener:
    def __init__(self, api, study, query="", about=ABOUT):
        self.client = TestClient(api.app)
        self._p1 = {each["p1"]["ipa"] for each in study["candidates"]}
        self.screen = answer(self.client.post(f"{study['link']}/join{query}"))
        self.base = f"/listen/{self.screen['key']}"
        self.send(about)

    def send(self, body):
        self.screen = answer(self.client.post(f"{self.base}/answers", json=body))
        return self.screen

    def clip(self):
        return self.client.get(f"{self.base}/clips/{self.screen['trial']}")

    def ballot(self, choice=None, response_ms=900):
        """Names an anchor rightly and calls the candidate equal, unless told otherwise."""
        choice = choice or role_by_ear(self.clip().content).replace("candidate", "equal")
        sides = ("p1", "p2") if self.screen["sounds"][0]["ipa"] in self._p1 else ("p2", "p1")
        option = dict(zip(sides, ("first", "second"), strict=True)).get(choice, choice)
        trial = self.screen["trial"]
        return dict(step="trial", trial=trial, option=option, replays=0, response_ms=response_ms)  # noqa: C408

    def vote(self, times=1, **how):
        for _ in range(times):
            self.send(self.ballot(**how))
        return self

    def finish(self, **how):
        while self.screen["step"] == "trial":
            self.vote(**how)
        return self


def votes_of(api, study):
    return answer(api.get(f"studies/{study['id']}/votes?limit=10000"))["items"]
