"""What the arrays of CuPy and PyTorch need beyond DLPack."""

import sys
from typing import Any

from .errors import ArgumentError


def prepare_for_writing(array: Any) -> str | None:
    """Returns why an update can't write the array. Autograd must hear of the write, or a graph
    that has saved the tensor would give wrong gradients."""
    torch = sys.modules.get("torch")
    if not torch or not isinstance(array, torch.Tensor):
        return None
    if array.requires_grad:
        return "requires a gradient, which only `exchanged` gives"
    if array.is_neg():
        return "is a negated view"
    if not array.is_inference():
        torch.autograd.graph.increment_version(array)
    return None


def _current_stream(array: Any) -> Any:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(array, torch.Tensor):
        return torch.cuda.current_stream(array.device)
    if cupy and isinstance(array, cupy.ndarray):
        return cupy.cuda.get_current_stream()
    return 0


def stream_handle(stream: Any, array: Any) -> int:
    """Its cudaStream_t or hipStream_t. None means the current stream of the array's library."""
    if stream is None:
        stream = _current_stream(array)
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or not 0 <= handle < 2**64:
        raise ArgumentError(f"`stream` is {stream!r}, which is neither a stream nor its address")
    return handle
