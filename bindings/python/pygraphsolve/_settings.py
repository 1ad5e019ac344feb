"""A solver's keywords. The library's own schema says which exist, and its reader judges their values."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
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


@dataclass(frozen=True)
class Settings:
    keywords: dict[str, Any]
    near_null: Array | None = None
    #: A preconditioner of the caller's.
    operator: Any = None
    #: It gets x before each iteration.
    observer: Callable[[Array], None] | None = None
    #: They earn no warning, because the caller is told otherwise, or another attempt follows.
    silent_statuses: tuple[str, ...] = ()

    @staticmethod
    def of(keywords: Mapping[str, Any]) -> "Settings":
        require_known(keywords, [*_section_by_key(), "null_space", "comm"], "keyword")
        given = {key: value for key, value in keywords.items() if value is not None}
        preconditioner = given.get("preconditioner", "auto")
        if not isinstance(preconditioner, str | Mapping):
            return Settings(given, operator=given.pop("preconditioner"))
        if isinstance(preconditioner, str) or isinstance(
            preconditioner.get("near_null", ""), str | os.PathLike
        ):
            return Settings(given)
        given["preconditioner"] = rest = dict(preconditioner)
        return Settings(given, near_null=to_host(real(rest.pop("near_null"), "near_null")))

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
        if self.near_null is not None:
            if self.near_null.ndim not in (1, 2) or len(self.near_null) != size:
                raise InputError(
                    f"near_null has shape {self.near_null.shape}, but ({size},) or ({size}, k) is needed"
                )
            options.set_near_null(np.ascontiguousarray(self.near_null.T, np.float64))
        return options
