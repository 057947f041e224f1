import errno
import io
import json
import os
import random
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

import selfplay
from grid._support.files import atomic_write
from selfplay import Board, InputError

VERSION_1 = Path(__file__).parents[2] / "fixtures" / "agent-v1.npz"


def altered(header=None, **arrays):
    with np.load(VERSION_1, allow_pickle=False) as original:
        text = json.dumps(json.loads(original["header"].tobytes()) | (header or {}))
        np.savez(
            "a.npz", **dict(original) | {"header": np.frombuffer(text.encode(), np.uint8)} | arrays
        )
    return "a.npz"


def test_an_agent_comes_back_whole(weak):
    selfplay.save(weak, "a.npz")
    loaded = selfplay.load("a.npz")
    assert (loaded.q_table(), loaded.training) == (weak.q_table(), weak.training)
    np.testing.assert_array_equal(loaded.history.measures, weak.history.measures)


def test_version_1_still_opens():
    agent = selfplay.load(VERSION_1)
    assert (agent.training.algo, agent.training.episodes) == ("afterstate-sarsa", 200_000)
    assert selfplay.evaluate(agent).unbeatable
    assert agent.values(Board.parse("XX.OO...."))[2] == 1


def test_keys_are_what_the_docs_say(weak):
    stored = dict(zip(weak.table.keys.tolist(), weak.table.values.tolist(), strict=True))
    for board, values in weak.q_table().items():
        code = int(board[::-1].translate(str.maketrans(".XO", "012")), 3)
        assert values == {cell: stored.get(16 * code + cell, 0) for cell in values}


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 4}, {}, "newer"),
        ({"format": "other"}, {}, "not a selfplay agent"),
        ({"game": "9x9x5"}, {}, "81 cells"),
        ({"game": "2x2x2"}, {}, "damaged"),
        ({"seats": []}, {}, "damaged"),
        ({}, {"values": np.array([print], object)}, "damaged"),
        ({}, {"keys": np.array([5, 3], np.int32), "values": np.zeros(2)}, "out of order"),
        ({}, {"keys": np.array([3], np.int32), "values": np.array([np.nan])}, "finite"),
    ],
)
def test_unusable_files_are_refused(header, arrays, message):
    with pytest.raises(InputError, match=message):
        selfplay.load(altered(header, **arrays))


def test_foreign_files_are_refused():
    np.savez("arrays.npz", q=np.zeros(3))
    Path("text.npz").write_text("hello")
    for name in ("arrays.npz", "text.npz"):
        with pytest.raises(InputError, match="not a selfplay agent file"):
            selfplay.load(name)


def test_a_small_file_that_claims_a_huge_array_takes_no_memory():
    claim = io.BytesIO()
    header = {"descr": "<i4", "fortran_order": False, "shape": (10**11,)}
    np.lib.format.write_array_header_1_0(claim, header)
    with zipfile.ZipFile(VERSION_1) as original, zipfile.ZipFile("a.npz", "w") as forged:
        for name in original.namelist():
            forged.writestr(name, claim.getvalue() if name == "keys.npy" else original.read(name))
    tracemalloc.start()
    with pytest.raises(InputError, match="claims"):
        selfplay.load("a.npz")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000


def test_a_mutated_file_is_read_rightly_or_refused():
    chance, original, refused = random.Random(0), VERSION_1.read_bytes(), 0
    expected = selfplay.load(VERSION_1)
    for _ in range(600):
        data = bytearray(original)
        at = chance.randrange(len(data))
        data[at : at + chance.choice([0, 1, 1, 1, 50, 10**6])] = chance.randbytes(
            chance.randint(0, 1)
        )
        Path("a.npz").write_bytes(data)
        try:
            agent = selfplay.load("a.npz")
        except InputError:
            refused += 1
        else:
            assert agent.training == expected.training
            np.testing.assert_array_equal(agent.table.keys, expected.table.keys)
            np.testing.assert_array_equal(agent.table.values, expected.table.values)
    assert refused > 300


def test_a_full_disk_loses_nothing(weak, strong, monkeypatch):
    selfplay.save(weak, "a.npz")

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        selfplay.save(strong, "a.npz", force=True)
    assert [path.name for path in Path().iterdir()] == ["a.npz"]
    assert selfplay.load("a.npz").training == weak.training


def test_a_file_that_appears_during_a_write_is_kept():
    with pytest.raises(InputError, match="already exists"), atomic_write("a", force=False) as file:
        file.write(b"second")
        Path("a").write_text("first")
    assert Path("a").read_text() == "first"
