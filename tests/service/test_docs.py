import inspect
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

from app import scripting
from app.cli.main import cli
from app.explore.search import Search
from app.models.requests import SweepSettings
from app.settings import Settings
from app.studies.design import Design
from phonoscope import __version__
from phonoscope.comparison import design
from phonoscope.discovery.parameters import Parameters
from phonoscope.trainable.recipe import Recipe

pytestmark = pytest.mark.only_on("sqlite")

ROOT = Path(__file__).parents[2]
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
REFERENCE = PAGES[ROOT / "docs" / "reference.md"]


def commands(group, words=("phonoscope",)):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


def test_every_command_setting_and_filter_is_documented():
    names = [name for name, _ in commands(get_command(cli))]
    names += [f"PHONOSCOPE_{name.upper()}" for name in Settings.model_fields]
    assert [name for name in names if f"`{name}`" not in REFERENCE] == []
    assert [
        name
        for name in Search.model_fields
        if f"`{name}`" not in PAGES[ROOT / "docs" / "exploring.md"]
    ] == []


def rows_under(heading):
    section = REFERENCE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return [row.split(" | ") for row in re.findall(r"^\| (.*) \|$", section, re.MULTILINE)[1:]]


def test_the_reference_has_each_commands_options_and_no_others():
    documented = {
        name.strip("`"): set(re.findall(r"--[\w-]+", takes))
        for name, takes, _ in rows_under("Commands")
    }
    assert documented == {
        name: {n for p in command.params for n in p.secondary_opts or p.opts if n.startswith("--")}
        for name, command in commands(get_command(cli))
    }


def test_the_reference_has_every_route_and_no_other(application):
    documented = {
        f"{method.lower()} /api/v1/{path}"
        for methods, paths, _ in rows_under("REST")
        for method in methods.split(", ")
        for path in re.findall(r"`(.*?)`", paths)
    }
    assert documented == {
        f"{method} " + re.sub(r"{\w+}", "ID", re.sub(r"{(name|context)}", "NAME", path))
        for path, methods in application.openapi()["paths"].items()
        for method in methods
    }


def test_the_reference_has_every_function_with_what_it_needs():
    def call(function):
        taken = inspect.signature(function).parameters.values()
        needed = [p.name for p in taken if p.default is p.empty and p.kind != p.VAR_KEYWORD]
        return f"`{function.__name__}({', '.join(needed)})`"

    assert {row[0] for row in rows_under("Python")} == {
        call(function)
        for name, function in inspect.getmembers(scripting, inspect.isfunction)
        if function.__module__ == scripting.__name__ and not name.startswith("_")
    }


def test_the_changelog_starts_with_this_version():
    assert (ROOT / "CHANGELOG.md").read_text(encoding="utf-8").split("\n")[2] == f"## {__version__}"


@pytest.mark.parametrize("model", [Parameters, Recipe, SweepSettings, Design, design.Design])
def test_every_parameter_is_documented_with_its_default(model):
    for name, field in model.model_fields.items():
        default = (
            ""
            if field.default in (None, "") or len(str(field.default)) > 20
            else f"`{field.default}`".lower()
        )
        assert f"| `{name}` | {default} | {field.description} |" in REFERENCE


def test_every_example_command_parses():
    known = dict(commands(get_command(cli)))
    lines = re.findall(r"^(phonoscope .*)$", "\n".join(PAGES.values()), re.MULTILINE)
    assert len(lines) > 10
    for line in lines:
        name = next(name for name in known if f"{line} ".startswith(f"{name} "))
        arguments = line.removeprefix(name).partition(" > ")[0]
        known[name].make_context(name, shlex.split(arguments, comments=True))


def test_the_python_example_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", REFERENCE, re.DOTALL)[1])
    assert capsys.readouterr().out == "(100, 40) (1000,)\n"


def test_the_example_of_a_comparison_runs():
    example = re.search(r"```python\n(.*?)```", PAGES[ROOT / "docs" / "comparison.md"], re.DOTALL)
    teacher, student = np.random.default_rng(0).normal(0, 0.1, (2, 20_000)).astype(np.float32)
    exec(example[1], names := {"teacher": teacher, "student": student})
    assert [word for _, _, word in names["times"]] == ["north", "wind"]
    assert names["features"].shape == (2, 27)


def test_every_link_between_pages_leads_somewhere():
    changelog = ROOT / "CHANGELOG.md"
    for path, text in [*PAGES.items(), (changelog, changelog.read_text(encoding="utf-8"))]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text):
            assert (path.parent / target).exists(), (path, target)
            if anchor:
                assert (
                    f"## {anchor.replace('-', ' ')}\n" in (path.parent / target).read_text().lower()
                )
