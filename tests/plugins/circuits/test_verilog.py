"""A module goes through Yosys and `synthesize`, and back into its own testbench."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from cgp_plugins import evolve, export, make_toolbox

ROOT = Path(__file__).parents[3]


@pytest.fixture
def follow(program, cli, tmp_path, monkeypatch):
    """Run the commands of the manual's blocks that mention a word, and return what they print."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)

    def run(page, word):
        blocks = re.findall(r"```console\n(.*?)```", (ROOT / page).read_text(), re.S)
        printed = ""
        for line in (
            "".join(each for each in blocks if word in each).replace("\\\n", "").splitlines()
        ):
            command, _, target = line.partition(" > ")
            tool, *arguments = shlex.split(re.sub(r"--max-seconds \d+", _SHORT, command))
            if tool == "cgp-plugins":
                status, output, errors = cli(*arguments)
                assert status == 0, errors
            else:
                output = subprocess.check_output([program(tool), *arguments], text=True)
            if target:
                Path(target).write_text(output)
            else:
                printed += output
        return printed

    return run


_SHORT = "--max-evaluations 30000"


def test_the_tutorials_module_passes_its_testbench_and_is_proven_equal(follow):
    printed = follow("docs/tutorials/circuit.md", "alu")
    assert "input [11:0] a;" in Path("alu_small.v").read_text()
    assert "0 errors in 5000 turns" in printed.splitlines()
    assert "SAT proof finished - no model found: SUCCESS!" in printed


def test_the_manuals_design_with_flip_flops_passes_its_testbench(follow):
    assert "0 errors in 5000 turns" in follow("docs/circuits.md", "counter").splitlines()


ODD = r"""
module \priority (input [0:2] up, input [5:3] down, input [1:-1] low, input \2x , input t1,
    input [1:0] \a.b , input unused, output [0:1] \int , output same, output [1:0] fixed);
  assign \int = up + down + low + \a.b ;
  assign same = t1;
  assign fixed = {1'b1, \2x };
endmodule
"""


def shrunk(path):
    return evolve(make_toolbox(path, "circuit-search"), max_evaluations=2000)


def test_yosys_proves_a_module_of_odd_ports_equal(program, tmp_path, cli):
    def yosys(script):
        subprocess.run([program("yosys"), "-q", "-p", script], cwd=tmp_path, check=True)

    (source := tmp_path / "my design.v").write_text(ODD)
    status, _, message = cli("synthesize", source)
    assert status == 2
    tool, _, script = shlex.split(message.splitlines()[-1])
    assert tool == "yosys"
    yosys(script)
    result = shrunk(source.with_suffix(".blif"))
    # It keeps its ports through our own files too.
    (tmp_path / "again.blif").write_text(export(result, "blif"))
    (tmp_path / "again.aig").write_bytes(export(shrunk(tmp_path / "again.blif"), "aiger"))
    (tmp_path / "small.v").write_text(export(shrunk(tmp_path / "again.aig"), "verilog"))
    yosys(
        'read_verilog "my design.v"; rename priority given; read_verilog small.v; '
        "miter -equiv -flatten -make_assert given priority both; sat -verify -prove-asserts both"
    )
    subprocess.run([program("iverilog"), "-g2012", "small.v"], cwd=tmp_path, check=True)


def test_every_export_has_the_names(tmp_path):
    (path := tmp_path / "given.blif").write_text(
        ".model parity\n.inputs d[1] d[0] e[0] e[2]\n.outputs odd\n"
        ".names d[0] d[1] odd\n01 1\n10 1\n.end\n"
    )
    result = evolve(make_toolbox(path, "circuit-search"), max_evaluations=1)
    for format in ("verilog", "blif", "aag", "dot", "c", "python"):
        assert all(name in export(result, format) for name in ("parity", "d[1]", "odd")), format
    # Only Yosys is known to list a bus from its least significant bit. A gap makes no bus.
    assert "input [1:0] d;\n    input \\e[0] ;\n" in export(result.best, "verilog")
    (path := tmp_path / "other.aig").write_bytes(export(result, "aiger"))
    assert make_toolbox(path).task.solution().name == "parity"
