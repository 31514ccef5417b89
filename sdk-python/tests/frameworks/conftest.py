import pytest

from support.refund_story import RefundStory
from support.stand_in import start_stand_in


@pytest.fixture(scope="session")
def stand_in():
    with start_stand_in() as started:
        yield started


@pytest.fixture
def story(stand_in):
    stand_in.script = RefundStory(stand_in.url)
    return stand_in.script
