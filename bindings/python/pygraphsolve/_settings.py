"""A solver's keywords. The library's own schema says which exist, and its reader judges their values."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, real, to_host
from ._errors import InputError, require_known


@cache
def _section_by_key() -> dict[str, str]:
    schema = json.loads(_core.Study.schema())["properties"]
    return {key: section for section in ("solver", "execution") for key in schema[section]["properties"]}


def to_yaml(value: Any) -> str:
    def plain(item: Any) -> Any:
        if isinstance(item, os.PathLike):
            return os.fsdecode(item)
        if hasattr(item, "tolist"):
            return item.tolist()
        raise InputError(f"{item!r} cannot be the value of an option")

    return json.dumps(value, default=plain, ensure_ascii=False)


_TYPE_BY_ARRAY = {"near_null": "amg", "coordinates": "amg", "blocks": "schur"}


def _require_shape(key: str, array: Array, size: int) -> None:
    fits, needed = {
        "near_null": (array.ndim in (1, 2) and len(array) == size, f"({size},) or ({size}, k)"),
        "coordinates": (
            array.shape in ((size / 2, 2), (size / 3, 3)),
            f"(nodes, 2) or (nodes, 3) with {size} values",
        ),
        "blocks": (array.shape == (size,), f"({size},)"),
    }[key]
    if not fits:
        raise InputError(f"{key} has shape {array.shape}, but {needed} is needed")


@dataclass(frozen=True)
class Settings:
    keywords: dict[str, Any]
    #: The preconditioner's keys that were given as arrays, where a configuration names files.
    arrays: dict[str, Array] = field(default_factory=dict)
    #: A preconditioner of the caller's.
    operator: Any = None
    #: It gets x before each iteration.
    observer: Callable[[Array], None] | None = None
    #: These statuses earn no warning, because the caller is told otherwise, or another attempt follows.
    silent_statuses: tuple[str, ...] = ()

    @staticmethod
    def of(keywords: Mapping[str, Any]) -> "Settings":
        require_known(keywords, [*_section_by_key(), "null_space", "comm"], "keyword")
        given = {key: value for key, value in keywords.items() if value is not None}
        preconditioner = given.get("preconditioner", "auto")
        if not isinstance(preconditioner, str | Mapping):
            return Settings(given, operator=given.pop("preconditioner"))
        if isinstance(preconditioner, str):
            return Settings(given)
        given["preconditioner"] = rest = dict(preconditioner)
        arrays = {}
        for key, kind in _TYPE_BY_ARRAY.items():
            # With another type the key stays, and the library's reader refuses it.
            if rest.get("type") == kind and not isinstance(rest.get(key, ""), str | os.PathLike):
                arrays[key] = to_host(real(rest.pop(key), key))
        if "coordinates" in arrays and arrays["coordinates"].shape[1:] in ((2,), (3,)):
            rest.setdefault("block_size", arrays["coordinates"].shape[1])
        return Settings(given, arrays)

    def for_derivatives(self) -> "Settings":
        """An absolute tolerance is in the units of b, and earlier solutions say nothing of a derivative."""
        kept = {key: value for key, value in self.keywords.items() if key not in ("atol", "extrapolation")}
        if self.keywords.get("atol") and kept.get("rtol") == 0:
            del kept["rtol"]
        return replace(self, keywords=kept, observer=None, silent_statuses=())

    def suit_derivatives(self) -> bool:
        return not (self.keywords.get("atol") or self.keywords.get("extrapolation") or self.observer)

    def options(self, size: int, defaults: Mapping[str, Any], demands: Mapping[str, Any]) -> _core.Options:
        """Defaults stand in for keywords that are absent or auto. Demands must not be contradicted."""
        keywords = dict(self.keywords)
        for key, value in {**defaults, **demands}.items():
            if keywords.get(key, "auto") == "auto":
                keywords[key] = value
            elif key in demands and keywords[key] != value:
                raise InputError(f"{key} must be {value!r} for the solver to call Python functions")
        sections: dict[str, dict[str, Any]] = {"solver": {}, "execution": {}}
        for key, value in keywords.items():
            sections[_section_by_key()[key]][key] = value
        try:
            options = _core.Options(to_yaml(sections))
        except InputError as error:
            # The place in the text that was made here would mean nothing to the caller.
            raise InputError(re.sub(r"^options:\d+: (solver\.|execution\.)?", "", str(error))) from None
        for key, array in self.arrays.items():
            _require_shape(key, array, size)
            options.set_array(key, np.ascontiguousarray(array.T, np.float64))
        return options
