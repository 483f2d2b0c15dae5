import ast
import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest

from tests import reference_page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def output_of(name, capsys):
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    return capsys.readouterr().out


def test_deaps_algorithms_improve_on_their_start(capsys):
    runs = re.findall(r"from (\S+) to (\S+)", output_of("deap_algorithms.py", capsys))
    assert [float(end) < float(start) for start, end in runs] == [True] * 4


def test_swapped_operators_are_honoured(capsys):
    runs = re.findall(r": (.*), \d+ active", output_of("swap_operators.py", capsys))
    assert runs == ["compiled ()", "python ('mutate',)", "python ('evaluate', 'mutate')"]


def test_a_scheme_works_in_a_hand_written_loop(capsys):
    assert output_of("replacement_loop.py", capsys).endswith("\n0 wrong bits\n")


def test_each_island_is_at_least_as_good_as_its_immigrant_was(capsys):
    epochs = np.loadtxt(output_of("islands_by_hand.py", capsys).splitlines(), usecols=range(3))
    assert len(epochs) == 5
    assert (epochs[1:] <= np.minimum(epochs, np.roll(epochs, 1, axis=1))[:-1]).all()


@pytest.mark.usefixtures("scratch_checkout")
def test_both_forms_of_cart_pole_give_one_controller_that_balances_once_stored(capsys):
    python, compiled = np.split(np.array(output_of("cart_pole.py", capsys).splitlines()), 2)
    assert (python[:-2] == compiled[:-2]).all()
    assert python[-1] == compiled[-1] == "The stored model is 0 steps short."
    assert (python[-2].split()[-2], compiled[-2].split()[-2]) == ("python", "compiled")


def test_several_objectives_in_deaps_own_loops(capsys):
    small, right, *lexicase = output_of("several_objectives.py", capsys).splitlines()
    for line, trend in ((small, -1), (right, 1)):
        points = np.array(ast.literal_eval(line.partition(": ")[2]))
        assert len(points) > 1
        assert (np.sign(np.diff(points[:, 1])) == trend).all()
    runs = [re.findall(r"from (\S+) to (\S+)", line)[0] for line in lexicase]
    assert [float(end) < float(start) / 2 for start, end in runs] == [True] * 3


def test_the_reference_has_every_public_name_as_its_docstring_is():
    assert reference_page.PAGE.read_text("utf-8") == reference_page.text()


def test_the_readme_shows_what_its_commands_print(cli, scratch_checkout):
    shown = re.findall(r"cgp-plugins (.*)\n```\n\n```text\n([^`]*)", PAGES[0].read_text())
    assert [command.split()[0] for command, _ in shown] == ["fit", "synthesize"]
    for command, text in shown:
        _, output, notices = cli(*command.split())
        read = "".join(line for line in notices.splitlines(True) if line.startswith("Read"))
        assert re.sub(r"in \S+ s", "", read + output) == re.sub(r"in \S+ s", "", text)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page).lower(), re.M)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.fixture
def scratch_checkout(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("scratch_checkout")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_code_runs_and_its_links_lead_somewhere(page, cli, capsys):
    for name, text in blocks(page, r"(?:toml|text) file=(\S+)"):
        Path(name).write_text(text)
    for block in blocks(page, "sh"):
        for command in re.findall(r"(?:^|bin/)cgp-plugins ([^>\n]*)", block, re.M):
            arguments = shlex.split(command, comments=True)
            if arguments[0] == "fit" and "--max-evaluations" not in arguments:
                arguments += ["--max-evaluations", "50000"]  # Its own budget takes ten seconds.
            status, _, errors = cli(*arguments)
            assert status == 0, errors
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": "__main__"})
    printed = capsys.readouterr().out
    for shown in blocks(page, "output"):
        assert shown in printed
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)
