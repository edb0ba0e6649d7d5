"""The variables that an isolated agent gets, and the model APIs that it may reach by default."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from goldcase.evaluation.sandbox.routes import Destination

MODEL_HOSTS = tuple(
    f"{host}:443"
    for host in (
        "api.openai.com *.api.openai.com api.anthropic.com generativelanguage.googleapis.com api.mistral.ai "
        "api.cohere.com api.cohere.ai api.groq.com api.together.xyz api.together.ai api.fireworks.ai api.deepseek.com "
        "api.x.ai api.cerebras.ai openrouter.ai router.huggingface.co openaipublic.blob.core.windows.net"
    ).split()
)
"""The last holds tiktoken's tables. Azure's and Bedrock's hosts differ by customer, and come from the environment."""

_PROVIDER = (
    "(?:OPENAI|AZURE_OPENAI|ANTHROPIC|GEMINI|GOOGLE_GEMINI|MISTRAL|COHERE|CO|GROQ|TOGETHER|FIREWORKS|DEEPSEEK|XAI"
    "|CEREBRAS|OPENROUTER|OLLAMA|LITELLM_PROXY|LLM|MODEL)"
)
_NAMES_A_MODEL_HOST = re.compile(
    rf"{_PROVIDER}_(?:BASE_URL|API_BASE|API_URL|URL|ENDPOINT|HOST)|AWS_ENDPOINT_URL_BEDROCK_RUNTIME"
)
_OF_THE_MODEL = re.compile(
    rf"{_PROVIDER}_(?:API_KEY|AUTH_TOKEN|API_VERSION|ORG_ID|PROJECT_ID|DEPLOYMENT|MODEL|NAME)"
    "|MODEL|GOOGLE_API_KEY|AWS_BEARER_TOKEN_BEDROCK|AWS_REGION|AWS_DEFAULT_REGION"
)
_HARMLESS = re.compile(
    r"PATH|LANG|LANGUAGE|LC_\w+|TZ|TERM|NO_COLOR|CI|USER|LOGNAME|VIRTUAL_ENV|CONDA_PREFIX|LD_LIBRARY_PATH|JAVA_HOME"
    r"|PYTHON(?:PATH|HOME|UTF8|IOENCODING|UNBUFFERED|HASHSEED|WARNINGS)|PYENV_(?:ROOT|VERSION)|NODE_(?:PATH|ENV|OPTIONS)"
)
CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_USUAL_PORTS = {"https": 443, "http": 80}
_OLLAMA_PORT = 11434


def passed_on(own: Mapping[str, str], asked_for: Iterable[str]) -> dict[str, str]:
    """`asked_for` holds names, in which `*` stands for anything."""
    wanted = [*asked_for, *CERTIFICATES]
    return {
        name: value
        for name, value in own.items()
        if any(pattern.fullmatch(name) for pattern in (_HARMLESS, _OF_THE_MODEL, _NAMES_A_MODEL_HOST))
        or any(fnmatchcase(name, one) for one in wanted)
    }


def default_hosts(environment: Mapping[str, str]) -> list[str]:
    hosts = list(MODEL_HOSTS)
    for name, value in environment.items():
        with suppress(ValueError):
            if _NAMES_A_MODEL_HOST.fullmatch(name):
                url = urlsplit(value if "://" in value else f"//{value}")
                usual = _USUAL_PORTS.get(url.scheme, _OLLAMA_PORT if name == "OLLAMA_HOST" else 443)
                hosts += [str(Destination(url.hostname, url.port or usual))] if url.hostname else []
    if region := environment.get("AWS_REGION") or environment.get("AWS_DEFAULT_REGION"):
        hosts.append(f"bedrock-runtime.{region}.amazonaws.com:443")
    return hosts
