import asyncio
from collections import Counter
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.cluster.docket import Docket


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.integers(1, 200), st.integers(1, 9), st.integers())
def test_each_mutant_is_settled_once_whatever_the_judges_return_or_lose(count, judges, seed):
    random, settled = Random(seed), []

    async def judge(docket):
        own = docket.stretch()
        while True:
            batch = await docket.take(own, random.randint(1, 30))
            await asyncio.sleep(0)
            if random.random() < 0.2:
                done, own = docket.lose(batch, 2), docket.stretch()
            else:
                done = batch[: random.randint(1, len(batch))]
                docket.give_back(own, batch[len(done) :])
            for position in done:
                settled.append(position)
                docket.settle()

    async def all_of_them():
        docket = Docket(range(count), Counter())
        tasks = [asyncio.create_task(judge(docket)) for _ in range(judges)]
        await asyncio.wait(
            [*tasks, asyncio.create_task(docket.finished.wait())], return_when="FIRST_COMPLETED"
        )

    asyncio.run(all_of_them())
    assert sorted(settled) == list(range(count))
