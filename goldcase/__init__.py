"""Turn support ticket history into a redacted, labelled, versioned golden set."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# These libraries read their switches on import, and call home unless told not to.
os.environ.update(
    DO_NOT_TRACK="1",
    DVC_NO_ANALYTICS="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS="",
)

__version__ = "0.1.0"

__all__ = [
    "BadInput",
    "Case",
    "CheckFailed",
    "GoldcaseError",
    "Label",
    "Match",
    "Overlaps",
    "Summary",
    "load",
    "overlap",
    "redact",
    "score",
]

if TYPE_CHECKING:
    from goldcase.api.evaluating import load, score
    from goldcase.api.overlapping import Match, Overlaps, overlap
    from goldcase.api.redacting import redact
    from goldcase.errors import BadInput, CheckFailed, GoldcaseError
    from goldcase.evaluation.summary import Summary
    from goldcase.schemas.case import Case
    from goldcase.schemas.label import Label
else:
    _HOMES = {
        "api.evaluating": ("load", "score"),
        "api.overlapping": ("Match", "Overlaps", "overlap"),
        "api.redacting": ("redact",),
        "errors": ("BadInput", "CheckFailed", "GoldcaseError"),
        "evaluation.summary": ("Summary",),
        "schemas.case": ("Case",),
        "schemas.label": ("Label",),
    }

    def __getattr__(name: str) -> Any:
        """Imported on first use, so that `goldcase --help` answers at once."""
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"goldcase.{home}"), name)
        raise AttributeError(f"module 'goldcase' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
