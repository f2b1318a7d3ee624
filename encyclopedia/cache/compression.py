"""Compression of large values, in memory and in the cache."""

from compression.zstd import ZstdCompressor, decompress

__all__ = ["compress_bytes", "decompress"]

# The compressors are shared, because creating one for each value is slow.
_COMPACT_COMPRESSOR, _FAST_COMPRESSOR = ZstdCompressor(1), ZstdCompressor(-7)


def compress_bytes(data: bytes, *, fast_decompression: bool = False) -> bytes:
    """Return `data` as a Zstandard frame. With `fast_decompression`, the frame is larger but faster to decompress."""
    compressor = _FAST_COMPRESSOR if fast_decompression else _COMPACT_COMPRESSOR
    return compressor.compress(data, ZstdCompressor.FLUSH_FRAME)
