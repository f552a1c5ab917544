import pytest


@pytest.fixture
def world(world):
    """Its writer copies no sentence, so that a job has a judge's call to lose or to pay for twice."""
    world.model.opening = "We read: "
    return world
