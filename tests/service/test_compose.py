"""The compose file, as far as it can be tried with no Docker engine."""

import re

import pytest

from benchmarks.lab import COMPOSE, new_lab, until


@pytest.mark.only_on("sqlite")
def test_no_secret_has_a_default_and_the_image_is_not_root():
    uses = re.findall(r"\$\{\w*PASSWORD(..)", COMPOSE.read_text())
    assert set(uses) == {":?"}
    assert re.search(r"^USER [1-9]", COMPOSE.with_name("Dockerfile").read_text(), re.MULTILINE)


@pytest.mark.only_on("postgresql")
def test_its_commands_migrate_an_empty_database_and_pass_their_health_checks():
    with new_lab("postgresql") as lab:

        def is_healthy(service):
            _, *command = lab.services[service]["healthcheck"]["test"]
            return lab.run(*command, check=False).returncode == 0

        assert not is_healthy("web")
        lab.start("worker")
        lab.serve()
        until(lambda: lab.health()["status"] == "ok", seconds=300)
        assert is_healthy("web")
        assert is_healthy("worker")
        lab.start("short-worker")
        metrics = f"{lab.address}/metrics"
        until(lambda: 'workers{queue="short"} 1' in lab.api.get(metrics).text, seconds=300)
