import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def output_of(name, capsys):
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    return capsys.readouterr().out


def test_deaps_algorithms_improve_on_their_start(capsys):
    runs = re.findall(r"from (\S+) to (\S+)", output_of("deap_algorithms.py", capsys))
    assert [float(end) < float(start) for start, end in runs] == [True] * 3


def test_swapped_operators_are_honoured(capsys):
    runs = re.findall(r": (.*), \d+ active", output_of("swap_operators.py", capsys))
    assert runs == ["compiled ()", "python ('mutate',)", "python ('evaluate', 'mutate')"]


def test_a_scheme_works_in_a_hand_written_loop(capsys):
    assert output_of("replacement_loop.py", capsys).endswith("\n0 wrong bits\n")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.fixture
def scratch_checkout(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("scratch_checkout")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_code_runs_and_its_links_lead_somewhere(page, cli, capsys):
    for name, text in blocks(page, r"toml file=(\S+)"):
        Path(name).write_text(text)
    for block in blocks(page, "sh"):
        for command in re.findall(r"(?:^|bin/)cgp-plugins ([^>\n]*)", block, re.M):
            status, _, errors = cli(*shlex.split(command, comments=True))
            assert status == 0, errors
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": "__main__"})
    printed = capsys.readouterr().out
    for shown in blocks(page, "output"):
        assert shown in printed
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()
