"""The data folders that released schemas wrote: see make.py."""

import json
import shutil
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from tests.folders import fill_from

RELEASES = sorted(Path(__file__).parent.glob("*.zip"))


def unpack(release, folder):
    """Gives the data folder, and the record of its secrets and of what it answered."""
    shutil.unpack_archive(release, folder)
    return folder / "home", json.loads((folder / "record.json").read_text())


def client_of(application, token):
    headers = {"Authorization": f"Bearer {token}"}
    return TestClient(application, "http://testserver/api/v1", headers=headers)


def open_first_release(application, folder):
    """A quick way to a full data folder, with numbers that no change to the model can move."""
    home, record = unpack(RELEASES[0], folder)
    fill_from(home)
    return client_of(application, record["tokens"]["first"]), record


def assert_answers_as_recorded(api, record):
    for path, then in record["answers"].items():
        now = api.get(path)
        assert now.status_code == 200, path
        if now.headers["content-type"] == "application/json":
            assert _only(now.json(), json.loads(then)) == json.loads(then), path
        else:
            assert now.text == then, path


def _only(now, then):
    """`now` without the fields that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: _only(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(_only, now, then, strict=False))
    # The last digits of a computed number depend on the processor.
    return pytest.approx(now) if isinstance(now, float) else now
