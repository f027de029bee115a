"""MAT and HDF5 files, in builds that read them."""

import os
import struct
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.sparse
from formats import RefusedError, figures, layers, read, same, study
from program import BUILD, PROGRAM, refusal, run_json
from scipy.io import loadmat, savemat

pytestmark = pytest.mark.skipif(
    b"H5Fopen" not in PROGRAM.read_bytes(),
    reason="built without matio and HDF5",
)


def cell(items):
    made = np.empty(len(items), object)
    for i, item in enumerate(items):
        made[i] = item
    return made


def put_7_3(group, name, value):
    """As MATLAB lays a variable out in HDF5: transposed, with its class in an attribute."""
    if isinstance(value, dict):
        made, kind = group.create_group(name), "struct"
        for field, item in value.items():
            put_7_3(made, field, item)
        fields = cell([np.array(list(field), "S1") for field in value])
        made.attrs.create("MATLAB_fields", fields, dtype=h5py.vlen_dtype("S1"))
    elif isinstance(value, str):
        made, kind = group.create_dataset(name, data=[[ord(c)] for c in value], dtype="u2"), "char"
        made.attrs["MATLAB_int_decode"] = np.int32(2)
    elif value.dtype == object:
        pool = group.file.require_group("#refs#")
        links = [[put_7_3(pool, f"r{len(pool)}", item).ref] for item in value]
        made, kind = group.create_dataset(name, data=links, dtype=h5py.ref_dtype), "cell"
    else:
        data = np.atleast_2d(value).astype(float).T
        made, kind = group.create_dataset(name, data=data, compression="gzip"), "double"
    unpadded = h5py.h5t.C_S1.copy()
    unpadded.set_size(len(kind))
    mark = h5py.h5a.create(made.id, b"MATLAB_class", unpadded, h5py.h5s.create(h5py.h5s.SCALAR))
    mark.write(np.array(kind.encode()), unpadded)
    return made


def save_7_3(path, variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            put_7_3(file, name, value)
    with Path(path).open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


SAVERS = [savemat, lambda path, variables: savemat(path, variables, do_compression=True), save_7_3]


def test_the_sample_files(shared):
    folder, angles = shared / "data" / "formats", np.arange(9)[None] * np.pi / 4
    same(read(folder / "test3dmatrix_6.1_SOL2.mat"), np.arange(1, 25).reshape(2, 3, 4, order="F"))
    found = layers(folder / "testmulti_7.4_GLNX86.mat")
    same(found["a"], [[1, 2, 3, 4, 5], [2, 0, 0, 0, 0], [3, 0, 0, 0, 0]])
    same(found["theta"], angles)
    same(read(folder / "testhdf5_7.4_GLNX86.mat"), angles)
    found = layers(folder / "array_v7.mat")
    assert sorted(found) == ["a1x2", "a2x1", "a2x2", "a2x2x2"]
    same(found["a1x2"], [[1, 2]])
    same(found["a2x1"], [[1], [2]])
    same(found["a2x2"], [[1, 3], [4, 2]])
    same(found["a2x2x2"], np.dstack([[[1, 3], [4, 2]], [[1, 2], [3, 4]]]))
    for name in "XZRT":
        same(read(folder / f"example_DTNN.mat:{name}"), loadmat(folder / "example_DTNN.mat")[name])


def test_a_cell_of_images(shared):
    path = shared / "data" / "binaryalphadigs.mat"
    images = np.load(shared / "data" / "alphadigits.npz")["X"].reshape(36, 39, 20, 16)
    same(read(f"{path}:dat"), images.transpose(1, 0, 2, 3).reshape(-1, 20, 16))
    same(read(f"{path}:dat{{3,2}}"), images[2, 1])


@pytest.mark.parametrize("save", SAVERS)
def test_matlab_structs_and_cells(rng, save):
    x, y = study(rng)
    names = cell(np.array(["ant", "bée", "cat"])[y].tolist())
    net = {"deep": {"fc": x}, "acts": cell([x, x[:, :2]]), "kind": names, "title": "run"}
    save("a.mat", {"l10": x, "l2": x, "net": net, "trials": cell(x), "y": y})
    found = layers("a.mat")
    assert list(found)[:2] == ["l2", "l10"]
    for name in "l2", "net.deep.fc", "net.acts{1}", "trials":
        same(found[name], x)
    same(read("a.mat:net.acts{2}"), x[:, :2])
    same(read("a.mat:net/deep"), x)
    same(read("a.mat:trials{3}"), x[2:3])
    np.savez("a.npz", x=x, y=y)
    expected = figures(run_json("analyze", "a.npz", "--labels", "a.npz:y"))
    for key in "y", "net.kind":
        assert figures(run_json("analyze", "a.mat:l2", "--labels", f"a.mat:{key}")) == expected
    with pytest.raises(RefusedError, match=r"no array 'net.acts\{3\}'; the file holds: l2"):
        read("a.mat:net.acts{3}")
    with pytest.raises(RefusedError, match="different sizes"):
        read("a.mat:net.acts{:}")
    os.truncate("a.mat", Path("a.mat").stat().st_size - 20)
    assert refusal("analyze", "a.mat", "--labels", "a.mat:y").startswith(
        "layerwise: a.mat: the MAT"
    )


def test_matlab_struct_arrays_sparse_and_characters(rng):
    x, y = study(rng)
    trials = np.array([(row, "abc"[k]) for row, k in zip(x, y)], [("rate", "O"), ("kind", "O")])
    words = np.array(["a", "bb", "ccc"])[y]
    savemat("a.mat", {"t": trials, "s": scipy.sparse.csc_matrix(x), "w": words, "z": x * 1j})
    same(read("a.mat:t(2).rate"), x[1:2])
    result = run_json("analyze", "a.mat", "--labels", "a.mat:t.kind")
    assert [layer["name"] for layer in result["layers"]] == ["t.rate", "s"]
    assert figures(result)[0] == figures(result)[1]
    assert any("'z', which holds complex" in note for note in result["notes"])
    assert figures(run_json("analyze", "a.mat", "--labels", "a.mat:w")) == figures(result)


def test_hdf5_types_groups_and_order(rng):
    x, y = study(rng)
    with h5py.File("a.h5", "w", userblock_size=512) as file:
        file["net/l10"] = x.astype(">f4")
        file["net/l2"] = x.astype("f2")
        file.create_dataset("net/l3/out", data=x.astype(">f8"), compression="gzip", shuffle=True)
        kept = file.create_group("ordered", track_order=True)
        kept["z"], kept["a"], kept["b"] = (4 * x).astype("i2"), x > 0, np.abs(4 * x).astype("u1")
        file["y"], file["fixed"] = y, np.array([b"a", b"b", b"c"])[y]
        file["words"] = np.array(["a", "b", "c"], object)[y]
        file["elsewhere"] = h5py.ExternalLink("absent.h5", "/")
    assert list(found := layers("a.h5:/net")) == ["net/l2", "net/l3/out", "net/l10"]
    for array in found.values():
        same(array, x)
    assert list(found := layers("a.h5:ordered")) == ["ordered/z", "ordered/a", "ordered/b"]
    for array, expected in zip(found.values(), [4 * x, x > 0, np.abs(4 * x)]):
        same(array, expected)
    np.save("x.npy", x)
    np.save("y.npy", y)
    expected = figures(run_json("analyze", "x.npy", "--labels", "y.npy"))
    for key in "y", "fixed", "words":
        assert figures(run_json("analyze", "a.h5:net", "--labels", f"a.h5:{key}")) == 3 * expected
    os.truncate("a.h5", 3000)
    assert refusal("analyze", "a.h5", "--labels", "y.npy").startswith("layerwise: a.h5: the HDF5")


def test_limits():
    with h5py.File("loop.h5", "w") as file:
        file["again"] = file["/"]
    with pytest.raises(RefusedError, match="nested 32 deep"):
        read("loop.h5")
    with h5py.File("huge.h5", "w") as file:
        file.create_dataset("x", (10**6, 10**5), "f4", chunks=(1, 10))[0, 0] = 1
    with pytest.raises(RefusedError, match="500 times the size"):
        read("huge.h5")
    savemat("huge.mat", {"x": np.ones((3, 5))})
    content = Path("huge.mat").read_bytes()
    Path("huge.mat").write_bytes(
        content.replace(struct.pack("2i", 3, 5), struct.pack("2i", 9999, 9999))
    )
    with pytest.raises(RefusedError, match="'x' is truncated"):
        read("huge.mat")


def test_other_files_do_not_load_these_libraries():
    for program in PROGRAM, BUILD / "liblayerwise.so":
        linked = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
        assert "hdf5" not in linked
        assert "matio" not in linked
