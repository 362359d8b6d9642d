"""Unpack LZF, which compresses PCD files."""


def decompress(packed: bytes, size: int) -> bytes:
    """Return the `size` bytes that were packed, or raise ValueError.

    Each run begins with a control byte. Below 32, it counts the literal bytes that follow.
    Otherwise it begins the length and the distance of a copy of earlier output.
    """
    out = bytearray()
    at = 0
    try:
        while at < len(packed) and len(out) < size:
            control = packed[at]
            at += 1
            if control < 32:
                out += packed[at : at + control + 1]
                at += control + 1
                continue
            length = (control >> 5) + 2
            if length == 9:
                length += packed[at]
                at += 1
            distance = ((control & 31) << 8) + packed[at] + 1
            at += 1
            start = len(out) - distance
            if start < 0:
                raise ValueError("a copy begins before the data")
            # A copy that is longer than its distance repeats itself.
            out += (out[start : start + length] * (length // distance + 1))[:length]
    except IndexError:
        raise ValueError("the data end within a run") from None
    if len(out) != size:
        raise ValueError("the data are not of the declared size")
    return bytes(out)
