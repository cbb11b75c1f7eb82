"""--scheduler as users run it, on real projects."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from difflib import unified_diff
from pathlib import Path

import psutil
import pytest
import trustme

import murunner
from murunner.java.jdk import find_jdk
from tests.end_to_end.catalogue import FIXTURES
from tests.end_to_end.harness import COMMAND, Project, wait_until
from tests.trees import write

ANNOUNCED = r" (killed|live) in "


@pytest.fixture
def project(tmp_path):
    return FIXTURES["collaborators"].copy(tmp_path)


def outline(results):
    return {
        mutant.id: (verdict.status, verdict.tests, verdict.fails, sorted(results.covering_tests(verdict)))
        for mutant, verdict in results.judged()
    }


def test_a_cluster_that_loses_a_worker_gives_the_verdicts_of_a_local_run(start_cluster, project):
    for n in range(8):
        code = f"Thread.sleep({300 + n});\nreturn {n % 2} + net"
        project.add_mutant("demo.Price", "SLOW", "return net", code, number=n)
    cluster = start_cluster()
    doomed, survivor = cluster.workers("doomed", "survivor")
    listening = [
        link.laddr.ip
        for process in (cluster.scheduler, doomed.process)
        for link in process.net_connections()
        if link.status == psutil.CONN_LISTEN
    ]
    assert set(listening) == {"127.0.0.1"}

    # The client needs no Java.
    with project.start("--scheduler", cluster.address, "--verbose", JAVA_HOME=project.temporary) as running:
        running.wait_for(ANNOUNCED)
        client = psutil.Process(running.process.pid)
        assert not [link for link in client.net_connections() if link.status == psutil.CONN_LISTEN]
        assert doomed.others()
        doomed.process.kill()
        remote = running.finish()
    assert "Lost the worker" in remote.output and "Traceback" not in remote.output
    assert all(remote.output.count(f"] {id_} ") == 1 for id_ in remote.results.verdicts)
    assert not remote.changed
    for worker in (doomed, survivor):
        worker.assert_is_left_clean()
    assert project.run("--scheduler", cluster.file).reused >= 1

    for sent, code in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        with project.start("--scheduler", cluster.address, "--verbose", f"--timeout={60 + sent}") as running:
            running.wait_for(ANNOUNCED)
            assert len(survivor.others()) > 2 and survivor.scratch()
            os.killpg(running.process.pid, sent)
            stopped = running.finish()
        assert stopped.code == code and "Traceback" not in stopped.output, stopped.output
        survivor.assert_is_left_clean()

    shutil.rmtree(project.out)
    assert outline(remote.results) == outline(project.run().results)


def test_a_python_project_gets_the_verdicts_of_a_local_run_in_the_workers_own_python(start_cluster, tmp_path):
    project = Project(tmp_path / "shop", ["--operators=all", "--target", str(tmp_path / "shop/src/shop")])
    project.write("pyproject.toml", '[project]\nname = "shop"\nversion = "1"\n')
    functions = (f"def price{n}(net):\n    return net + {n} if net > 2 else net * 2\n" for n in range(6))
    project.write("src/shop/__init__.py", "\n".join(functions))
    tests = (
        f"def test_{n}():\n    time.sleep(0.1)\n    assert shop.price{n}(5) == {5 + n}\n" for n in range(5)
    )
    project.write("tests/test_shop.py", "\n".join(["import time, shop", *tests]))
    cluster = start_cluster()
    doomed, survivor = cluster.workers("doomed", "survivor", threads=2, MURUNNER_PYTHON=sys.executable)
    cluster.workers("unfit")

    options = ("--scheduler", cluster.address, "--python", project.root / ".venv/bin/python", "--verbose")
    with project.start("mutate", *options) as running:
        running.wait_for(ANNOUNCED)
        doomed.process.kill()
        remote = running.finish()
    assert "Lost the worker" in remote.output and remote.output.count("set MURUNNER_PYTHON") == 1
    for worker in (doomed, survivor):
        worker.assert_is_left_clean()
    assert project.run("mutate", *options).reused == len(remote.results.mutants)

    local = project.run("mutate", "--no-cache", "--python", sys.executable).results
    assert outline(remote.results) == outline(local) and len(local.score.counts) >= 3


def test_what_git_ignores_stays_at_home_when_a_study_compares(start_cluster, tmp_path):
    test = """import os, shop
def test_price():
    assert shop.price(1) == 2
    assert os.path.exists("rates") and os.path.exists(".env") != ("ON_CLUSTER" in os.environ)
"""
    files = {"shop.py": "def price(net):\n    return net + 1\n", "test_shop.py": test, "pytest.ini": ""}
    write(root := tmp_path / "shop", files | {".gitignore": ".env\nrates\n", ".env": "", "rates": ""})
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    patch = tmp_path / "more.patch"
    patch.write_text(
        "".join(unified_diff(test.splitlines(True), [*test.splitlines(True), "\n"], *["test_shop.py"] * 2))
    )
    cluster = start_cluster()
    cluster.workers("a", ON_CLUSTER="1")
    options = ["--operators=AOR", "--python", sys.executable, "--out", tmp_path / "study"]
    for step in (
        ["subjects", *options],
        ["compare", patch, *options, "--scheduler", cluster.address, "--send=rates"],
    ):
        done = subprocess.run([COMMAND, "study", *step], cwd=root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def test_an_unreachable_scheduler_gets_one_message(project):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*reserved.getsockname())
        project.run("--scheduler", address).assert_one_message(2, "Cannot reach", address)


def test_a_cluster_with_no_fit_worker_gets_one_message_over_tls(start_cluster, project, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "own.pem")
    tls = {f"{role}__CERT": tmp_path / "own.pem" for role in ("SCHEDULER", "WORKER", "CLIENT")}
    tls = {
        f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(path)
        for name, path in (tls | {"CA_FILE": tmp_path / "ca.pem"}).items()
    }
    cluster = start_cluster("--protocol", "tls", **tls)
    assert cluster.address.startswith("tls://")
    project.arguments += ["--scheduler", cluster.address]
    project.run().assert_one_message(2, "Cannot reach", "TLS")
    project.environment |= tls
    project.run("--worker-wait=0.1").assert_one_message(2, "no worker", "dask worker")

    other = tmp_path / "other" / "murunner"
    shutil.copytree(Path(murunner.__file__).parent, other)
    (other / "__init__.py").write_text('__version__ = "0.0.1"\n')
    for name, environment, words in (
        ("old", {"PYTHONPATH": other.parent}, ["murunner 0.0.1", murunner.__version__]),
        ("bare", {"JAVA_HOME": "", "PATH": Path(sys.executable).parent}, ["Java was not found"]),
        ("java", {"JAVA_HOME": find_jdk().home, "PATH": other}, ["Maven was not found"]),
    ):
        (worker,) = cluster.workers(name, **environment)
        project.run().assert_one_message(2, "The worker tls://127.0.0.1", *words)
        worker.assert_is_left_clean()
        worker.process.terminate()
        wait_until(lambda worker=worker: worker.process.poll() is not None, "the worker had gone")
