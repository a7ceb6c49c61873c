"""Updates that PyTorch can differentiate. Copies and sums are linear, so the backward pass is
another update, and can be differentiated in turn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch

from .errors import ArgumentError

_WITH_SUMS = (torch.float32, torch.float64, torch.complex64, torch.complex128)


@dataclass(frozen=True)
class _Exchange:
    update: Callable[..., None]
    pattern: str
    options: dict[str, Any]
    lengths: tuple[int | None, ...]  # of each argument that is a list
    is_pair: bool

    def arguments(self, tensors: Sequence[Any]) -> list[Any]:
        rest = iter(tensors)
        return [next(rest) if n is None else [next(rest) for _ in range(n)] for n in self.lengths]

    def run(self, tensors: Sequence[Any]) -> None:
        arguments = self.arguments([tensor.detach() for tensor in tensors])
        partner = arguments.pop() if self.is_pair else None
        self.update(self.pattern, *arguments, partner=partner, **self.options)

    def transposed(self) -> "_Exchange":
        """A fill is a constant, so its derivative is 0."""
        flag = "reverse" if self.options.get("op") == "add" else "adjoint"
        options = self.options | {flag: not self.options.get(flag), "wire": None}
        if options.get("fill") is not None:
            options["fill"] = 0
        return replace(self, options=options)


class _Update(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, exchange: _Exchange, strides: Any, *tensors: Any) -> tuple[Any, ...]:
        results = tuple(map(_copy, tensors, strides))
        exchange.run(results)
        ctx.exchange, ctx.strides = exchange, [result.stride() for result in results]
        return results

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        return None, None, *_Update.apply(ctx.exchange.transposed(), ctx.strides, *gradients)


def _copy(tensor: Any, strides: tuple[int, ...] | None) -> Any:
    """Strides say where the points are, and a gradient comes with any."""
    if strides is None:
        return torch.empty_like(tensor).copy_(tensor)
    return tensor.new_empty_strided(tensor.shape, strides).copy_(tensor)


def _flat(arguments: Sequence[Any]) -> Iterator[Any]:
    for argument in arguments:
        for tensor in argument if isinstance(argument, list | tuple) else [argument]:
            if not isinstance(tensor, torch.Tensor):
                raise ArgumentError(f"`exchanged` takes tensors, not a {type(tensor).__name__}")
            if tensor.dtype not in _WITH_SUMS:
                raise ArgumentError(f"an exchange of {tensor.dtype} has no gradient: use `update`")
            yield tensor


def exchanged(
    update: Callable[..., None], pattern: str, arguments: Sequence[Any], options: dict[str, Any]
) -> Any:
    if options.get("op", "copy") not in ("copy", "add"):
        raise ArgumentError(f"only a copy and a sum have an adjoint, and `op` is {options['op']!r}")
    partner = options.pop("partner", None)
    arguments = [*arguments, *[partner] * (partner is not None)]
    lengths = tuple(len(one) if isinstance(one, list | tuple) else None for one in arguments)
    exchange = _Exchange(update, pattern, options, lengths, partner is not None)
    tensors = list(_flat(arguments))
    copies = _Update.apply(exchange, [None] * len(tensors), *tensors) if tensors else ()
    results = exchange.arguments(copies)
    return results[0] if len(results) == 1 else tuple(results)
