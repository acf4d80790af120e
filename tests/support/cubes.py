"""ENVI files written without the code under test."""

import numpy as np

TYPE_CODES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "u2": 12, "u4": 13, "i8": 14, "u8": 15}
AXES = {"bil": (0, 1, 2), "bip": (0, 2, 1), "bsq": (1, 0, 2)}


def counts(lines=7, bands=4, samples=5, seed=0):
    return np.random.default_rng(seed).integers(0, 250, (lines, bands, samples))


def write_cube(data, values, stored="<u2", interleave="bil", offset=0, **fields):
    """`values` is lines x bands x samples. A field of None is left out. Gives the header."""
    data.parent.mkdir(parents=True, exist_ok=True)
    data.write_bytes(b"\xff" * offset + values.transpose(AXES[interleave]).astype(stored).tobytes())
    header = {
        **dict(zip(("lines", "bands", "samples"), values.shape, strict=True)),
        "header_offset": offset,
        "data_type": TYPE_CODES[stored[1:]],
        "interleave": interleave,
        "byte_order": int(stored[0] == ">"),
        "wavelength": "{" + ", ".join(str(900 + 10 * i) for i in range(values.shape[1])) + "}",
        **fields,
    }
    lines = [f"{key.replace('_', ' ')} = {v}\n" for key, v in header.items() if v is not None]
    data.with_suffix(".hdr").write_text("ENVI\n" + "".join(lines), encoding="utf-8")
    return data.with_suffix(".hdr")


def write_capture(folder, name="scene", values=None):
    """In Specim's layout, with a dark of 100 and a white of 3100 counts."""
    values = counts() + 1000 if values is None else values
    for prefix, level in (("WHITEREF_", 3100), ("DARKREF_", 100)):
        write_cube(folder / f"{prefix}{name}.raw", np.full_like(values[:2], level))
    return write_cube(folder / f"{name}.raw", values)


def joined(blocks):
    return np.concatenate([block.copy() for block in blocks])
