"""Linear operators in PyTorch's graphs of gradients."""

import functools
import sys
from collections.abc import Callable
from typing import Any

# It is given a tensor, and whether to apply the transpose.
Apply = Callable[[Any, bool], Any]


@functools.cache
def linear_function() -> Any:
    """Made at its first use, by which time the caller has imported PyTorch."""

    class Linear(sys.modules["torch"].autograd.Function):  # type: ignore[misc,name-defined]
        @staticmethod
        def forward(context: Any, values: Any, apply: Apply, is_transposed: bool) -> Any:
            context.operator = (apply, not is_transposed)
            is_unknown = values.dtype == sys.modules["torch"].bfloat16
            result = apply(values.float() if is_unknown else values.detach(), is_transposed)
            return result.to(values.dtype) if values.is_floating_point() else result

        @staticmethod
        def backward(context: Any, gradient: Any) -> tuple[Any, None, None]:
            return Linear.apply(gradient, *context.operator), None, None

    return Linear
