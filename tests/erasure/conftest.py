from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import pytest


@dataclass
class Remote:
    url: str
    content: Any
    """Gives every byte that it holds."""


@pytest.fixture(params=["folder", "s3"])
def remote(request, tmp_path):
    if request.param == "folder":
        folder = tmp_path / "storage"
        return Remote(str(folder), lambda: b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()))
    s3, bucket = request.getfixturevalue("s3"), uuid4().hex
    s3.create_bucket(Bucket=bucket)

    def content():
        keys = [one["Key"] for one in s3.list_objects_v2(Bucket=bucket)["Contents"]]
        return b"".join(s3.get_object(Bucket=bucket, Key=key)["Body"].read() for key in keys)

    return Remote(f"s3://{bucket}/dvc", content)
