"""Weights and designs that SPSS and Stata save with the data, and pyreadstat does not report."""

import re
import struct

_STATA_PARTS = {
    b"_svy_wvar": "sampling weight",
    b"_svy_su1": "cluster",
    b"_svy_strata1": "stratum",
    b"iis": "cluster",  # The panel of xtset.
}
_SAV_HEADER = 176
_SEGMENT = 252  # SPSS stores a very long string as several variables, one for so many bytes.


def saved_design(kind: str, raw: bytes, names: list[str]) -> dict[str, str]:
    """Return the columns that the file has declared, by their parts."""
    if kind == "sav" and (position := _sav_weight(raw)) is not None:
        return {"weight": names[position]}
    return _por_design(raw) if kind == "por" else _dta_design(raw) if kind == "dta" else {}


def _sav_weight(raw: bytes) -> int | None:
    """Return the position of the weight. The header gives its place among 8-byte slots."""
    ends = "<" if struct.unpack_from("<i", raw, 64)[0] in (2, 3) else ">"
    (slot,) = struct.unpack_from(f"{ends}i", raw, 76)
    if slot <= 0:
        return None
    at, names = _SAV_HEADER, []
    for _ in range(slot):
        _, width, has_label, n_missing, _, _, name = struct.unpack_from(f"{ends}6i8s", raw, at)
        at += 32
        if has_label:
            at += 4 + (struct.unpack_from(f"{ends}i", raw, at)[0] + 3) // 4 * 4
        at += 8 * abs(n_missing)
        if width >= 0:  # Otherwise the slot continues a string.
            names.append(name.rstrip())
    long_strings = re.search(
        re.escape(struct.pack(f"{ends}3i", 7, 14, 1)) + rb"(?s:.{4})((?:[^=\0]+=\d+\0\t?)+)", raw
    )
    widths = re.findall(rb"([^=\0\t]+)=(\d+)", long_strings[1]) if long_strings else []
    extra = sum((int(width) - 1) // _SEGMENT for name, width in widths if name in names)
    return len(names) - 1 - extra


def _por_design(raw: bytes) -> dict[str, str]:
    """Return the weight, from the tagged records between the date and the first variable."""
    text = "".join(line.ljust(80) for line in raw[:4000].decode("latin1").splitlines())
    rest = text.partition("SPSSPORT")[2][1:]
    rest = _por_string(_por_string(rest)[1])[1]  # Past the date and the time.
    while rest and (tag := rest[0]) in "123456":
        if tag in "45":  # A number.
            rest = rest.partition("/")[2]
            continue
        name, rest = _por_string(rest[1:])
        if tag == "6":
            return {"weight": name}
    return {}


def _por_string(text: str) -> tuple[str, str]:
    """Split off a string, which follows its length in base 30."""
    length, _, rest = text.partition("/")
    return rest[: int(length, 30)], rest[int(length, 30) :]


def _dta_design(raw: bytes) -> dict[str, str]:
    """Return the columns that svyset and xtset have declared, from the file's characteristics."""
    is_unicode = re.match(rb"<stata_dta><header><release>1(1[89]|2)", raw)
    width = 129 if is_unicode else 33  # Of the two names before a characteristic's text.
    design: dict[str, str] = {}
    for name, part in _STATA_PARTS.items():
        pattern = b"_dta\0.{%d}%s\0.{%d}([^\0]+)" % (width - 5, name, width - len(name) - 1)
        if found := re.search(pattern, raw, re.DOTALL):
            design.setdefault(part, found[1].decode(errors="replace").strip())
    return design
