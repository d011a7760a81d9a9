"""Gzipped lists in every command and function that reads graphs."""

import gzip

import pytest

import antichain
from antichain_classes import FreeOf
from antichain_graphs import read_graph, read_graphs, read_networkx, write_graphs

KURATOWSKI = [read_graph("K5"), read_graph("K3,3")]
COMMANDS = [
    "check {list} --against {list}",
    "contains {one} {one}",
    "compare {list} {list}",
    "convert {list} --to edgelist",
    "verify {list} planar",
    "kernel shortest-path {list}",
    "report {list} -o out.csv",
    "learn planar --known {list} --queries 200",
    "learn planar --start {list} --queries 200",
    "learn planar --teacher exact:{list} --queries 200",
    "learn free-of:{list} --queries 200",
]


@pytest.fixture(autouse=True)
def enter_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_inputs(suffix):
    write_graphs(KURATOWSKI, f"list{suffix}")
    write_graphs(KURATOWSKI[:1], f"one{suffix}")
    return {"list": f"list{suffix}", "one": f"one{suffix}"}


@pytest.mark.parametrize("command", COMMANDS)
def test_command_reads_gzip_and_names_a_damaged_file(cli, tmp_path, command):
    for suffix in (".g6", ".s6"):
        expected = cli(*command.format_map(write_inputs(suffix)).split())
        arguments = command.format_map(write_inputs(f"{suffix}.gz")).split()
        result = cli(*arguments)
        assert (result.code, result.out) == (0, expected.out)
    for path in tmp_path.glob("*.gz"):
        path.write_bytes(path.read_bytes()[:-5])
    result = cli(*arguments)
    assert result.code == 2
    assert ".s6.gz" in result.err
    assert "read failed" in result.err


@pytest.mark.parametrize("suffix", [".g6.gz", ".s6.gz"])
def test_functions_read_gzip(tmp_path, suffix):
    names = write_inputs(suffix)
    path = tmp_path / names["list"]
    assert list(read_graphs(path)) == KURATOWSKI
    assert read_graph(names["one"]) == KURATOWSKI[0]
    assert [len(graph) for graph in read_networkx(path)] == [5, 6]
    assert len(antichain.compare(path, KURATOWSKI).common) == 2
    assert [outcome.answer for outcome in antichain.check(path, path)] == ["obstructed"] * 2
    assert not FreeOf(path).members(KURATOWSKI).any()


def test_wrong_checksum_is_an_error(tmp_path):
    data = bytearray(gzip.compress(b"D~{\n"))
    data[-8] ^= 1
    (path := tmp_path / "one.g6.gz").write_bytes(data)
    with pytest.raises(antichain.InputError, match=r"one\.g6\.gz.*CRC check failed"):
        read_graph(path)


def test_written_bytes_depend_on_neither_name_nor_time(cli, tmp_path, monkeypatch):
    write_graphs(KURATOWSKI, "first.g6.gz")
    monkeypatch.setattr("time.time", lambda: 1e9)
    assert cli("convert", "first.g6.gz", "-o", "second.g6.gz").code == 0
    data = (tmp_path / "first.g6.gz").read_bytes()
    assert data == (tmp_path / "second.g6.gz").read_bytes()
    assert gzip.decompress(data) == b"D~{\nEFz_\n"
