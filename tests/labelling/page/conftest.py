import shutil
from functools import cache

import pytest

from tests import programs
from tests.labelling.page import sets
from tests.labelling.page.driving import Desk


@pytest.fixture(scope="package")
def browser():
    with programs.browser() as context:
        yield context.browser


@pytest.fixture(scope="package")
def made(tmp_path_factory, bare_machine):
    @cache
    def make(name):
        sets.build(folder := tmp_path_factory.mktemp(name), name)
        return folder

    return make


@pytest.fixture
def desk_for(made, browser, tmp_path):
    desks = []

    def open_desk(name):
        folder = shutil.copytree(made(name), tmp_path / "copy") / "ws"
        desks.append(Desk(folder, browser.new_context(viewport=programs.LAPTOP)))
        return desks[-1]

    yield open_desk
    for one in desks:
        one.close()


@pytest.fixture(params=["shop", "chats"])
def desk(request, desk_for):
    return desk_for(request.param)


@pytest.fixture
def shop(desk_for):
    return desk_for("shop")


@pytest.fixture
def chats(desk_for):
    return desk_for("chats")
