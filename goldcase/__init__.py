"""Turn support ticket history into a redacted, labelled, versioned golden set."""

import os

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
