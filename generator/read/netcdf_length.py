"""How long a netCDF file must be, by its own header.

The netCDF library reads zeros past the end of a classic file, and says only "HDF error" of a
netCDF-4 file that was cut short.
"""

import math
from typing import BinaryIO

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_TYPE_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 4, 6: 8, 7: 1, 8: 2, 9: 4, 10: 8, 11: 8}


def promised_length(stream: BinaryIO, length: int) -> int | None:
    """None if the file is not netCDF."""
    stream.seek(0)
    magic = stream.read(4)
    if magic in (b"CDF\x01", b"CDF\x02", b"CDF\x05"):
        try:
            return _ClassicHeader(stream, length, version=magic[3]).end_of_data()
        except EOFError:
            return length + 1
        except LookupError:
            return length  # the library will name the damage
    offset = 0
    while offset < length:  # a user's block of 512 * 2^k bytes may come first
        stream.seek(offset)
        if stream.read(len(_HDF5_SIGNATURE)) == _HDF5_SIGNATURE:
            return _hdf5_end(stream.read(64).ljust(64, b"\0")) or length + 1
        offset = max(2 * offset, 512)
    return None


def _hdf5_end(superblock: bytes) -> int:
    """The end-of-file address, which is the third address in every version."""
    version = superblock[0]
    width, first = (superblock[1], 4) if version >= 2 else (superblock[5], 16 + 4 * version)
    return int.from_bytes(superblock[first + 2 * width : first + 3 * width], "little")


class _ClassicHeader:
    def __init__(self, stream: BinaryIO, length: int, version: int) -> None:
        self._stream = stream
        self._length = length
        self._count_bytes = 8 if version == 5 else 4
        self._offset_bytes = 4 if version == 1 else 8

    def end_of_data(self) -> int:
        records = self._count()
        if records == 256**self._count_bytes - 1:  # a stream, whose length says how many
            records = 0
        dimensions = []
        for _ in self._list():
            self._skip(self._count())
            dimensions.append(self._count())
        self._skip_attributes()

        ends, record_ends, record_bytes = [0], [], 0
        for _ in self._list():
            self._skip(self._count())
            shape = [dimensions[self._count()] for _ in range(self._count())]
            self._skip_attributes()
            size = _TYPE_BYTES[self._number(4)] * math.prod(filter(None, shape))
            self._count()
            end = self._number(self._offset_bytes) + size
            if 0 in shape:
                record_ends.append(end)
                record_bytes += size
            else:
                ends.append(end)
        if records:
            ends += [end + (records - 1) * record_bytes for end in record_ends]
        return max(ends)

    def _number(self, width: int) -> int:
        data = self._stream.read(width)
        if len(data) < width:
            raise EOFError
        return int.from_bytes(data, "big")

    def _count(self) -> int:
        return self._number(self._count_bytes)

    def _list(self) -> range:
        self._number(4)
        return range(self._count())

    def _skip(self, size: int) -> None:
        self._stream.seek(min(self._stream.tell() + size + -size % 4, self._length))

    def _skip_attributes(self) -> None:
        for _ in self._list():
            self._skip(self._count())
            self._skip(_TYPE_BYTES[self._number(4)] * self._count())
