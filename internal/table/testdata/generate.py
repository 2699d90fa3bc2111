"""Writes the binary fixtures with NumPy and SciPy. Run it in this folder."""

import fractions
import pickle
import struct
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, savemat
from scipy.sparse import eye

COUNT = np.arange(6).reshape(2, 3)
SIGNED = ["i1", "i2", "i4", "i8", "f2", "f4", "f8"]
UNSIGNED = ["u1", "u2", "u4", "u8"]


def typed(code: str) -> np.ndarray:
    return (COUNT - 2 if code[-2:] in SIGNED else COUNT + 200).astype(code)


def save_pickled(name: str, value: Any, protocol: int) -> None:
    with open(name, "wb") as out:
        np.lib.format.write_array_header_1_0(out, {"descr": "|O", "fortran_order": False, "shape": ()})
        pickle.dump(np.array(value, dtype=object), out, protocol)


def big_endian_mat() -> bytes:
    """SciPy writes only the native order. This holds u = COUNT - 2: class double, stored as int16."""
    body = struct.pack(">4I4I2H4s2I", 6, 8, 6, 0, 5, 8, 2, 3, 1, 1, b"u", 3, 12) + typed(">i2").tobytes("F") + bytes(4)
    return b"MATLAB 5.0 MAT-file".ljust(124) + b"\x01\x00MI" + struct.pack(">2I", 14, len(body)) + body


def main() -> None:
    types: dict[str, Any] = {
        f"{code}_{endian}_{order}": np.asarray(typed(mark + code), order="F" if order == "F" else "C")
        for code in SIGNED + UNSIGNED
        for mark, endian in (("<", "little"), (">", "big"))
        for order in "CF"
    }
    np.savez_compressed("types.npz", **types)
    savemat("types.mat", {code: typed(code) for code in SIGNED + UNSIGNED if code != "f2"})
    Path("big-endian.mat").write_bytes(big_endian_mat())
    assert (loadmat("big-endian.mat")["u"] == COUNT - 2).all()

    grid: dict[str, Any] = {
        "t": np.array([0, 0.5]), "x": np.array([[10.0], [20], [30]]), "n": 7, "y": np.array([4, 5, 6]),
        "u": np.asfortranarray(COUNT * 1.0), "v": COUNT.T, "z": (COUNT - 1j * COUNT).astype("c8"),
        "square": np.arange(9).reshape(3, 3), "cube": np.asfortranarray(np.arange(24).reshape(2, 3, 4)),
        "flag": np.array([True, False]),
    }
    np.savez("grid.npz", **grid, note=np.array([None, "a"]), tiny=np.array([2**-24, -(2**-15), 65504], "f2"))
    struct_of_structs = {"a": [1, 2], "b": {"c": 3}}
    extras = {"note": "text", "cell": np.array([1, "a"], object), "sparse": eye(2).tocsc(), "s": struct_of_structs}
    savemat("grid.mat", grid | extras, do_compression=True)
    for protocol in (2, 3, 4):
        save_pickled(f"grid{protocol}.npy", grid | {"note": "text", "list": [1.5, np.float32(2), -(2**40)]}, protocol)
    save_pickled("foreign.npy", {"a": fractions.Fraction(1, 2)}, 2)

    np.save("matrix.npy", np.asfortranarray(COUNT.astype(">f4")))
    fields = np.dtype([("k", "i1"), ("θ", ">f8"), ("site", "U3"), ("tag", "S2"), ("pair", "f4", (2,))], align=True)
    np.save("records.npy", np.array([(1, 0.5, "é", b"ab", (0, 0)), (-2, 1.5, "bcd", b"c", (0, 0))], fields))


if __name__ == "__main__":
    main()
