from contextlib import ExitStack, closing

import pytest

from tests.clusters import Cluster


@pytest.fixture
def start_cluster(tmp_path):
    with ExitStack() as started:
        yield lambda *options, **environment: started.enter_context(
            closing(Cluster(tmp_path / "cluster", *options, **environment))
        )
