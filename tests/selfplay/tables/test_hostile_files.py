"""No file makes the reader run code, hang, fill the memory or crash."""

import io
import json
import os
import pickle
import random
import subprocess
import sys
import zipfile
from collections import OrderedDict
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import selfplay
from selfplay import Board, Game, InputError
from selfplay.players.saved_table import read_player

TABLE = {"X...O....": {1: 0.5, 8: -0.25}, ".........": {0: 0.125, 4: 1.0}}


def read(content):
    Path("t").write_bytes(content)
    return read_player("t", Game())


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def workbook(far_cell=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["board", "move", "value"], [".........", 5, 1.0]):
        book.active.append(row)
    if far_cell:
        book.active[far_cell] = 1
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "wrap",
    [bytes, lambda data: zipped({"a/data.pkl": data}), lambda data: npy({})[:128] + data],
    ids=["pickle", "torch", "npy"],
)
@pytest.mark.parametrize(
    "call",
    [
        b"cplanted\nrun\n)R",
        b"cplanted\nrun\n)\x81",
        b"(iplanted\nrun\n",
        b"(cplanted\nrun\no",
        b"\x8c\x07planted\x8c\x03run\x93)R}b",
        b"cos\nmkdir\n(Vran\ntR",
        b"cbuiltins\neval\n(V__import__('planted')\ntR",
        b"ccollections\ndefaultdict\n(cplanted\nrun\ntR",
    ],
)
def test_nothing_that_a_pickle_names_is_imported_or_called(call, wrap, monkeypatch, tmp_path):
    Path("planted.py").write_text("import os\nos.mkdir('ran')\ndef run(): pass")
    monkeypatch.syspath_prepend(tmp_path)
    beside_the_table = b"\x80\x02}(Vq\n" + pickle.dumps(TABLE, 2)[2:-1] + b"Vx\n" + call + b"u."
    assert read(wrap(beside_the_table)).move(Board()) == 4
    assert "planted" not in sys.modules
    assert not Path("ran").exists()


def test_a_tensor_is_read_without_torch():
    values = np.zeros((3**9, 9), np.float32)
    values[0, 7] = 1
    tensor = (
        b"\x80\x02ctorch._utils\n_rebuild_tensor_v2\n((Vstorage\nctorch\nFloatStorage\nV0\nVcpu\n"
        b"I177147\ntQI0\n(I19683\nI9\nt(I9\nI1\nttR."
    )
    content = zipped({"q/data.pkl": tensor, "q/data/0": values.tobytes()})
    assert read(content).move(Board()) == 7


@pytest.mark.parametrize(
    "content",
    [
        zipped({"a/data.pkl": pickle.dumps(OrderedDict({"0.weight": 1, "0.bias": 2}))}),
        pickle.dumps({"epoch": 3, "model": {"fc1.weight": np.ones((4, 9)), "fc1.bias": [0] * 4}}),
        zipped({"policy.pth": b""}),
    ],
    ids=["state dict", "checkpoint", "stable-baselines"],
)
def test_a_network_is_told_how_to_become_a_function(content):
    with pytest.raises(InputError, match=r"(?s)network's weights.*returns = \"values\""):
        read(content)


def doubled(times, opcode):
    """Something that holds one thing twice, which holds another twice, and so on."""
    return b"K\x01" + (b"2" + opcode) * times


BOMBS = {
    "shared tuples": lambda: b"\x80\x02" + doubled(20, b"\x86") + b"q\x000}(K\x00h\x00u.",
    "a key that cannot be hashed in time": lambda: b"\x80\x02}" + doubled(200, b"\x86") + b"Ns.",
    "a set of it": lambda: b"\x80\x04(" + doubled(200, b"\x86") + b"\x91.",
    "a deep key": lambda: b"\x80\x02})" + b"\x85" * 200_000 + b"Ns.",
    "a list in itself": lambda: b"\x80\x02]q\x00h\x00a.",
    "a far memo": lambda: b"\x80\x02]r\xff\xff\xff\x7f.",
    "a claimed bytearray": lambda: b"\x80\x05\x96" + (2**40).to_bytes(8, "little") + b".",
    "a called bytearray": lambda: b"\x80\x02cbuiltins\nbytearray\nJ\xff\xff\xff\x7f\x85R.",
    "many dicts": lambda: b"\x80\x02" + b"}" * 20_000_000 + b".",
    "a claimed array": lambda: npy(np.zeros(9)).replace(
        b"(9,), }" + b" " * 11, b"(999999999999,), }"
    ),
    "empty rows": lambda: npy(np.zeros((10**10, 0))),
    "a zip bomb": lambda: zipped({"a/data.pkl": bytes(40_000_000)}),
    "a far cell": lambda: workbook("XFD1048576"),
    "deep JSON": lambda: b"[" * 100_000 + b"]" * 100_000,
    "wide JSON": lambda: b"[" + b"[]," * 5_000_000 + b"[]]",
    "a long printed dict": lambda: b"{1:(" + b"1," * 1_000_000 + b")}",
    "printed arithmetic": lambda: b"{1: 9**9**9**9}",
    "a long sum": lambda: b"{1: " + b"1+" * 100_000 + b"1}",
}

_CAPPED = """
import resource, sys
from selfplay import Game, InputError
from selfplay.players.saved_table import read_player

read_player({".........": {4: 1.0}}, Game())
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 700_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for name in sys.argv[1:]:
    try:
        read_player(name, Game())
    except InputError as error:
        exhausted = isinstance(error.__cause__, MemoryError)
        print(name, "exhausted" if exhausted else "refused")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_bombs_are_refused_under_a_cap_on_memory_and_time():
    for name, make in BOMBS.items():
        Path(name).write_bytes(make())
    environment = os.environ | {"PYTHONPATH": str(Path(selfplay.__file__).parents[1])}
    command = [sys.executable, "-c", _CAPPED, *BOMBS]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert done.stdout.splitlines() == [f"{name} refused" for name in BOMBS], done.stderr


SAMPLES = {
    "pickle 0": pickle.dumps(TABLE, 0),
    "pickle of arrays": pickle.dumps({board: np.arange(9.0) for board in TABLE}, 2),
    "pickle 5": pickle.dumps({(b, np.int8(c)): 0.5 for b in TABLE for c in TABLE[b]}, 5),
    "npy": npy(TABLE),
    "torch": zipped({"a/data.pkl": pickle.dumps(TABLE)}),
    "JSON": json.dumps(TABLE).encode(),
    "printed": str(TABLE).encode(),
    "CSV": b"s,0,1,2,3,4,5,6,7,8\n---------,0,0,0,0,1,0,0,0,.5\nX---O----,0,1,0,0,0,0,0,0,2\n",
    "no header": b"--------- 0 0.5\nX---O---- 8 0.25\nXO------- 2 1\n",
}


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_mutated_file_gives_a_player_or_a_message(sample):
    chance, outcomes = random.Random(sample), set()
    for _ in range(100):
        content = bytearray(SAMPLES[sample])
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content))
            new = chance.choice([b"", chance.randbytes(1), bytes([chance.choice(content)])])
            content[at : at + chance.randint(0, 2)] = new
        try:
            player = read(content)
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert np.isfinite(player.table.values).all()
            assert (np.diff(player.table.keys) > 0).all()
    assert outcomes == {"read", "refused"}


def test_any_nest_of_plain_data_gives_a_player_or_a_message():
    chance = random.Random(0)
    atoms = [0, 1, -1, 4, 0.5, 1e400, 10**400, None, "", "X", b"\0" * 9, *TABLE, (0,) * 9, (1, 1)]

    def nest(depth):
        if depth == 0 or chance.random() < 0.2:
            return chance.choice(atoms)
        parts = [nest(depth - 1) for _ in range(chance.choice([0, 1, 2, 4, 9]))]
        return parts if chance.random() < 0.4 else {chance.choice(atoms): part for part in parts}

    refused = 0
    for _ in range(600):
        try:
            assert read_player({chance.choice(atoms): nest(2)}, Game()).seats
        except InputError:
            refused += 1
    assert 300 < refused < 600
