"""Times requests to the application, in this process, as a signed-in admin."""

import re
from typing import Any

from fastapi.testclient import TestClient

from app.accounts import service as accounts
from app.database import writing
from app.web.application import create_app
from benchmarks.wide.stopwatch import Absent, Stopwatch

KIND = "pages and REST calls"
_QUERIES = {
    "speaker|speaker.svg": "name={speaker}",
    "compare|comparison|comparison.tsv|comparison.svg": "other={other}",
    "studies/new": "run={run_id}&cluster={number}",
}
# Any other id in a path is 1, and any other place in a list is 0.
_FIRSTS = {"row": 0, "at": 0, "place": 0, "index": 0, "name": "default"}
_ONLY_FORESEEN = 409


class Caller:
    def __init__(self, watch: Stopwatch, made: dict[str, Any]) -> None:
        with writing() as db:
            account = accounts.named(db, "simulated")
            account.role = "admin"
            token = accounts.issue(db, account, "token")
        self.application, self._watch, self._made = create_app(), watch, made
        self.client = TestClient(self.application, headers={"Authorization": f"Bearer {token}"})
        self.client.get("/")

    def ask(
        self, call: str, values: dict[str, Any] | None = None, label: str = "", **sent: Any
    ) -> Any:
        """`call` is a method and a route's path, which `values` and what was made fill in."""
        method, path = call.split()
        ones = dict.fromkeys(re.findall(r"\{(\w+)\}", path), 1)
        query = next((q for end, q in _QUERIES.items() if re.search(f"/({end})$", path)), "")
        address = f"{path}?{query}".format_map(ones | _FIRSTS | self._made | (values or {}))
        with self._watch.timing(KIND, f"{call} {label}".strip()):
            response = self.client.request(method, address, **sent)
            if response.status_code == 404:
                raise Absent
            is_foreseen = method == "DELETE" and response.status_code == _ONLY_FORESEEN
            assert response.is_success or is_foreseen, (response.status_code, response.text)
            return response
        return None
