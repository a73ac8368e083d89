import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from app.cli.main import cli
from app.explore.search import Search
from app.models.requests import SweepSettings
from app.settings import Settings
from app.studies.design import Design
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
    assert [name for name in names if f"`{name}`" not in "".join(PAGES.values())] == []
    assert [
        name
        for name in Search.model_fields
        if f"`{name}`" not in PAGES[ROOT / "docs" / "exploring.md"]
    ] == []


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
        known[name].make_context(name, shlex.split(line.removeprefix(name), comments=True))


def test_the_python_example_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", REFERENCE, re.DOTALL)[1])
    assert capsys.readouterr().out == "(100, 40) (1000,)\n"


def test_every_link_between_pages_leads_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text):
            assert (path.parent / target).exists(), (path, target)
            if anchor:
                assert (
                    f"## {anchor.replace('-', ' ')}\n" in (path.parent / target).read_text().lower()
                )
