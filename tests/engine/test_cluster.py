import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from clusters import WITHOUT_WATERCAST, Cluster, until
from refusals import refused
from synthetic import demand
from threadpoolctl import threadpool_info

import watercast
from watercast import InputError
from watercast.engine.parallel import cluster as module
from watercast.engine.parallel.workers import over_groups

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(module, "PATIENCE", 3)


def fleet(series, weeks):
    columns = {f"s{seed}": demand(weeks, 1, seed=seed).set_index("time")["a"] for seed in range(series)}
    return pd.DataFrame(columns).reset_index()


def held(folder):
    """Work that says where it runs, and then waits for a file named `go`."""

    def work(group, each, tick):
        (folder / f"{os.getpid()}.pid").touch()
        for _ in each(time.sleep, [0.05] * 20_000):
            if (folder / "go").exists():
                return -group
        return None

    return work


def busy(folder, workers):
    until(lambda: len(list(folder.glob("*.pid"))) == workers)


def assert_same(one, other):
    assert one.notes == other.notes
    for name, table in one.tables.items():
        pd.testing.assert_frame_equal(table, other.tables[name], check_exact=True)


def test_when_a_cluster_runs_the_default_pool_then_the_result_is_the_local_one(dask):
    data, options = fleet(2, 18), {"horizon": "2d", "origins": "2023-05-01,2023-05-03", "holidays": "IT"}
    remote = watercast.backtest(data, scheduler=dask.staff(2).address, **options)
    assert_same(remote, watercast.backtest(data, jobs=1, **options))
    assert remote.table[["similar-days", "network"]].notna().all(axis=None)
    until(lambda: not dask.tasks())


def test_when_a_task_runs_then_its_blas_has_one_thread_whatever_the_workers(dask):
    def work(group, each, tick):
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    assert all(threads <= {1} for threads in over_groups(work, range(6), 1, dask.staff(2).address))


def test_when_groups_wait_then_the_scheduler_holds_two_for_each_worker(dask, tmp_path):
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(over_groups, held(tmp_path), range(40), 1, dask.staff(2).address)
        try:
            busy(tmp_path, 2)
            time.sleep(1)  # in which more could be sent
            known = dask.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        finally:
            (tmp_path / "go").touch()
    assert known == 4
    assert run.result() == [-group for group in range(40)]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_when_ctrl_c_is_pressed_then_no_task_and_no_output_is_left(dask, tmp_path):
    fleet(64, 30).to_csv(tmp_path / "in.csv", index=False)
    words = [
        "backtest",
        "in.csv",
        "--models",
        "ar",
        "--start",
        "2023-03-01",
        "--step",
        "1h",
        "--horizon",
        "1",
    ]
    command = [
        sys.executable,
        "-m",
        "watercast",
        *words,
        "--out",
        "out",
        "--scheduler",
        dask.staff(2).address,
    ]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        until(lambda: run.poll() is not None or all(dask.client.processing().values()))
        run.send_signal(signal.SIGINT)
        assert (run.communicate(timeout=60)[1], run.returncode) == ("Stopped.\n", 130)
    until(lambda: not dask.tasks())
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_when_one_group_fails_then_the_running_ones_give_up(dask, tmp_path):
    endless = held(tmp_path)

    def work(group, each, tick):
        while group == 1 and not list(tmp_path.glob("*.pid")):
            time.sleep(0.05)
        return endless(group, each, tick) if group == 0 else 1 / 0

    with pytest.raises(ZeroDivisionError):
        over_groups(work, range(2), 1, dask.staff(2).address)
    until(lambda: not dask.tasks())


def test_when_a_worker_is_killed_midway_then_the_forecast_is_the_local_one(dask):
    data, options = fleet(80, 7), {"models": "profile,ar"}
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(watercast.forecast, data, scheduler=dask.staff(2).address, **options)
        until(lambda: run.done() or all(dask.client.processing().values()))
        dask.workers[0].kill()
        assert not run.done()
    assert_same(run.result(), watercast.forecast(data, jobs=1, **options))


def test_when_all_workers_die_or_there_are_none_then_that_is_said(dask, tmp_path, impatient):
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(over_groups, held(tmp_path), range(9), 1, dask.staff(1).address)
        busy(tmp_path, 1)
        dask.staff(0)
    with pytest.raises(InputError, match="no workers"):
        run.result()
    with pytest.raises(InputError, match="Start some with `dask worker"):
        over_groups(held(tmp_path), range(9), 1, dask.address)
    until(lambda: not dask.tasks())


@pytest.mark.parametrize(
    ("prelude", "said"),
    [
        (WITHOUT_WATERCAST, "lacks the module watercast"),
        ("import watercast; watercast.__version__ = '0.0.1'", "has watercast 0.0.1"),
    ],
)
def test_when_a_worker_has_no_watercast_or_another_then_that_is_said(dask, prelude, said):
    dask.staff(0).staff(1, prelude)
    with pytest.raises(InputError, match=f"{said}.*\nInstall watercast {watercast.__version__}"):
        over_groups(lambda *_: 1, range(3), 1, dask.address)
    dask.staff(0)


def test_when_a_group_kills_its_workers_then_more_memory_is_advised(tmp_path):
    with Cluster(tmp_path) as own, refused("--memory-limit"):
        own.client.run_on_scheduler(lambda dask_scheduler: setattr(dask_scheduler, "allowed_failures", 0))
        over_groups(lambda *_: os._exit(1), [0], 1, own.staff(1).address)


@pytest.mark.parametrize("fate", ["kill", "terminate"])
def test_when_the_scheduler_is_lost_then_that_is_said(tmp_path, impatient, fate):
    with Cluster(tmp_path) as own, ThreadPoolExecutor(1) as thread:
        run = thread.submit(over_groups, held(tmp_path), range(9), 1, own.staff(1).address)
        busy(tmp_path, 1)
        own.client.close()
        getattr(own.scheduler, fate)()
    with pytest.raises(InputError, match="scheduler was lost"):
        run.result()


@pytest.mark.parametrize("listening", [False, True])
def test_when_no_scheduler_answers_then_that_is_said(impatient, listening):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            over_groups(max, [1], 1, f"tcp://127.0.0.1:{port.getsockname()[1]}")


@pytest.mark.parametrize(
    "address", ["", "tcp://", "127.0.0.1", "tcp://127.0.0.1:port", "tcp://127.0.0.1:99999", "no://such"]
)
def test_when_an_address_is_malformed_then_the_form_is_given(address):
    with pytest.raises(InputError, match="Write tcp://HOST:PORT"):
        over_groups(max, [1], 1, address)
