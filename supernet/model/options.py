"""Types for options, and their checking.

An option is declared once: as a keyword-only parameter of its function, with its help in the docstring's
"Args:". The command line and the study file read both from the source (`study/signatures.py`), so this
module imports no numeric library.
"""

from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

from annotated_types import Ge, Gt, Interval

from supernet.model.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from pydantic import TypeAdapter

    Seed = int | np.random.Generator | None
else:
    Seed = Annotated[int, Ge(0)]  # `analysis` has turned a generator or None into a seed by then

Count = Annotated[int, Ge(1)]
Natural = Annotated[int, Ge(0)]
Share = Annotated[float, Interval(ge=0, le=1)]
Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]


def check(name: str, value: object, annotation: Any) -> Any:
    """`value` as the annotation's type, or an error that names the option."""
    from pydantic import ValidationError

    try:
        return _adapter(annotation).validate_python(value)
    except ValidationError as error:
        causes = dict.fromkeys(problem["msg"].replace("Input should", "should") for problem in error.errors())
        raise InputError(f"{name} is {value!r}: it {', or '.join(causes)}.") from None


@cache
def _adapter(annotation: Any) -> "TypeAdapter[Any]":
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(annotation, config=ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False))
