from goldcase.sampling.describe import describe
from goldcase.sampling.discovery import Groups
from goldcase.schemas.settings import Settings
from goldcase.sources import pull
from tests.helpers import write_lines


def described(folder, tickets, groups=None, **more):
    write_lines(folder / "t.jsonl", tickets)
    settings = Settings.model_validate({"sources": ["t.jsonl"], **more})
    pulled = pull.merge(pull.refresh(settings, folder, folder / "store"))
    return describe(pulled, settings, settings.sampling, folder, groups or Groups())


def column(found, name):
    return dict(found.rows.collect().select("id", name).iter_rows())
