"""Pinned models, downloaded on first use or taken from the folder in GOLDCASE_MODELS."""

import asyncio
import hashlib
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock

from goldcase import progress
from goldcase.errors import CheckFailed, GoldcaseError


@dataclass(frozen=True)
class SpacyModel:
    name: str
    sha256: str
    megabytes: int
    version: str = "3.8.0"


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str
    sha256: str
    megabytes: int

    @property
    def name(self) -> str:
        return self.repository.split("/")[1]


SPACY = {
    "en": SpacyModel("en_core_web_lg", "7f327ddbca8c1a72d9e2540dfdb11c1a6a0d2303b56d0f0f9420a8c8565850c5", 310),
    "de": SpacyModel("de_core_news_md", "c893399593b3beefb3feef6366c1f82a35cbaa3376f3045f6563d5039f91b1fc", 38),
    "fr": SpacyModel("fr_core_news_md", "39a8d255a1a028cd8e29317a53837d66669e72609676aedfe171bcf4229d5cab", 40),
    "es": SpacyModel("es_core_news_md", "d9326356f53a8dc9c140d7475989ccf737dc1e66748ad22fe51ea8f64fa26037", 37),
}
NAME_TAGGER = HubModel(
    "dslim/distilbert-NER",
    "dfa2838a127384aabb82ed7719e16dab84c42a2a",
    "235ecd699f650ca36513b122d11ce5a80339be1388f06c33c2278368b99914e1",
    260,
)
PRIVACY_FILTER = HubModel(
    "openai/privacy-filter",
    "7ffa9a043d54d1be65afb281eddf0ffbe629385b",
    "06f66b87650b988b04e218285f9fe3df6a4943416b6ffa8171f07bc56cf12a9d",
    2800,
)
SENTENCE_ENCODER = HubModel(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    90,
)
MULTILINGUAL_ENCODER = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    470,
)


def folder() -> Path:
    return Path(os.environ.get("GOLDCASE_MODELS") or platformdirs.user_cache_path("goldcase") / "models").expanduser()


def prepared(name: str, prepare: Callable[[Path], None]) -> Path:
    """The model folder `name`, which `prepare` fills the first time. It appears whole or not at all."""
    place = folder() / name
    if place.exists():
        return place
    place.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(place.with_name(f"{name}.lock")), tempfile.TemporaryDirectory(dir=place.parent) as scratch:
        if not place.exists():
            made = Path(scratch, name)
            prepare(made)
            made.rename(place)
    return place


def has_english() -> bool:
    return all(any(folder().glob(f"{name}-*/")) for name in (SPACY["en"].name, NAME_TAGGER.name, "lexicon-en"))


def spacy_folder(model: SpacyModel) -> Path:
    return prepared(f"{model.name}-{model.version}", lambda target: _fetch_spacy(model, target))


def download_from_hub(model: HubModel, target: Path) -> None:
    from huggingface_hub import hf_hub_download

    progress.notice(f"Downloading {model.repository} ({model.megabytes:,} MB, once) into {folder()}")
    try:
        for name in ("config.json", "tokenizer.json", "model.safetensors"):
            hf_hub_download(model.repository, name, revision=model.revision, local_dir=target)
    except Exception as error:
        raise _behind_proxy(model.repository, "huggingface.co") or _unreachable(model.repository, error) from None
    _check_digest(target / "model.safetensors", model.sha256)


def _fetch_spacy(model: SpacyModel, target: Path) -> None:
    from rattler import Channel, Client
    from rattler.package_streaming import download_to_writer, extract

    archive = target.with_name(f"spacy-model-{model.name}-{model.version}-pyhd8ed1ab_0.conda")
    progress.notice(f"Downloading spaCy's {model.name} ({model.megabytes} MB, once) into {folder()}")
    with archive.open("wb") as file, progress.bar(model.name, model.megabytes * 1e6) as advance:

        class Writer:
            def write(self, chunk: bytes) -> None:
                advance(file.write(chunk))

        try:
            url = f"{Channel('conda-forge').base_url}noarch/{archive.name}"
            asyncio.run(download_to_writer(Client(), url, Writer()))
        except Exception as error:
            raise _behind_proxy(model.name, "conda-forge") or _unreachable(model.name, error) from None
    _check_digest(archive, model.sha256)
    unpacked = target.with_name("unpacked")
    extract(archive, unpacked)
    (unpacked / "site-packages" / model.name / f"{model.name}-{model.version}").rename(target)


def _behind_proxy(name: str, origin: str) -> GoldcaseError | None:
    """The download libraries report a proxy's refusal as a bare ValueError or RuntimeError."""
    from urllib.request import getproxies

    if not getproxies().keys() & {"https", "all"}:
        return None
    return GoldcaseError(
        f"Could not download the model {name} through this machine's proxy (HTTPS_PROXY). Ask for {origin} to be let "
        "through, or run `goldcase models` on a connected machine, copy its folder here and name it in GOLDCASE_MODELS."
    )


def _check_digest(path: Path, expected: str) -> None:
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != expected:
            raise CheckFailed(f"The download of {path.name} does not match its pinned checksum. Run the command again.")


def _unreachable(name: str, error: BaseException) -> GoldcaseError:
    status = None
    cause: BaseException | None = error
    while cause and not status:
        status = getattr(getattr(cause, "response", None), "status_code", None)
        cause = cause.__cause__
    problem = f"the server or a proxy refused it with HTTP {status}" if status else type(error).__name__
    return GoldcaseError(
        f"Could not download the model {name} ({problem}). Check the network and any proxy, or run `goldcase models` "
        "on a connected machine, copy its folder here and name it in GOLDCASE_MODELS."
    )
