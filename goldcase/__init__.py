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

__all__ = ["Case", "Label", "load"]

if TYPE_CHECKING:
    from goldcase.evaluation.cases import load
    from goldcase.schemas.case import Case
    from goldcase.schemas.label import Label

_HOMES = {"Case": "schemas.case", "Label": "schemas.label", "load": "evaluation.cases"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `goldcase --help` answers at once."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"goldcase.{_HOMES[name]}"), name)
