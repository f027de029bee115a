"""Reading files through the library's public functions, to see the very values."""

import ctypes
from functools import cache

import numpy as np
from program import BUILD


class Error(ctypes.Structure):
    _fields_ = (
        ("status", ctypes.c_int),
        ("line", ctypes.c_int64),
        ("file", ctypes.c_char * 512),
        ("cause", ctypes.c_char * 768),
    )


class RefusedError(Exception):
    pass


@cache
def library():
    loaded = ctypes.CDLL(str(BUILD / "liblayerwise.so"))
    loaded.lw_options_create.restype = loaded.lw_layers_array.restype = ctypes.c_void_p
    loaded.lw_layers_name.restype = ctypes.c_char_p
    return loaded


def call(function, *arguments):
    error = Error()
    if getattr(library(), function)(*arguments, ctypes.byref(error)):
        place = f"{error.file.decode()}:{error.line}" if error.line else error.file.decode()
        raise RefusedError(f"{place}: {error.cause.decode(errors='replace')}")


def values_of(array):
    lengths = (ctypes.c_int64 * 16)()
    values = np.empty(lengths[: library().lw_array_shape(array, lengths)])
    call("lw_array_copy", array, 1, ctypes.c_void_p(values.ctypes.data))
    return values


def layers(*names, **options):
    """The layers of the files, by name, as doubles."""
    given, found = ctypes.c_void_p(library().lw_options_create()), ctypes.c_void_p()
    try:
        for name, value in options.items():
            call("lw_options_set", given, name.encode(), str(value).encode())
        paths = (ctypes.c_char_p * len(names))(*(str(name).encode() for name in names))
        call("lw_layers_read", paths, ctypes.c_int64(len(names)), given, ctypes.byref(found))
        return {
            library().lw_layers_name(found, i).decode(): values_of(
                ctypes.c_void_p(library().lw_layers_array(found, i))
            )
            for i in map(ctypes.c_int64, range(library().lw_layers_count(found)))
        }
    finally:
        library().lw_layers_free(found)
        library().lw_options_free(given)


def read(name, **options):
    (values,) = layers(name, **options).values()
    return values


def same(found, expected):
    np.testing.assert_array_equal(found, np.asarray(expected, float), strict=True)


def study(rng, rows=60, features=5):
    """Values that every type and every spelling holds exactly, and three classes."""
    labels = np.arange(rows) % 3
    return rng.integers(-20, 20, (rows, features)) / 4 + 4 * np.eye(features)[labels], labels


def figures(result):
    return [(layer["features"], layer["curve"]) for layer in result["layers"]]
