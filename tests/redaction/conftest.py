import pytest

from goldcase.errors import GoldcaseError
from goldcase.models import privacy_filter
from tests.helpers import skip_if_the_hub_refuses


@pytest.fixture(scope="session", autouse=True)
def with_privacy_filter(bare_machine):
    try:
        privacy_filter.converted()
    except GoldcaseError as error:
        skip_if_the_hub_refuses(str(error))
        raise
