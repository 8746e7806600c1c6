"""Images and containers on real Podman, shown against files and a server that each test makes for itself."""

import os
import secrets
import socket

import pytest

from needleboard.formats.limits import MIB
from needleboard.formats.problems import DataError
from needleboard.store.cases import load_valid_cases
from needleboard.store.code.images import Images
from needleboard.system.containers import BrokenEnvironmentError, Engine, Image, Mount
from support.bench import write
from support.containers import podman, use_podman


@pytest.fixture
def base(monkeypatch):
    return use_podman(monkeypatch)


def run(image, script, **options):
    defaults = {"mounts": [], "cwd": "/tmp", "seconds": 60, "output_bytes": MIB, "memory": 64 * MIB}
    image = Image(Engine(), image) if isinstance(image, str) else image
    return image.run(["bash", "-c", script], **defaults | options)


def test_only_what_is_given_is_seen_or_written(base, tmp_path, monkeypatch):
    for name in ("SHOP_TOKEN", "https_proxy", "SHOP_KEY"):
        monkeypatch.setenv(name, f"made-up-{name}")
    given, work = write(tmp_path / 'a, "b"/file', "given").parent, write(tmp_path / "work/old", "").parent
    script = "env; cat /given/file; touch /given/new /bin/new /work/new; exit 3"
    mounts = [Mount(given, "/given"), Mount(work, "/work", writable=True)]
    done = run(base, script, mounts=mounts, env={"SHOP_KEY": os.environ["SHOP_KEY"], "TWO": "a\nb"})
    assert (done.code, done.out.count(b"made-up"), done.err.count(b"Read-only")) == (3, 1, 2)
    assert all(text in done.out for text in (b"SHOP_KEY=made-up", b"TWO=a\nb", b"given"))
    assert (work / "new").stat().st_uid == os.getuid()


def test_the_network_is_there_only_when_asked_for(base):
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        assert [run(base, script, network=network).code for network in (False, True)] == [1, 0]


@pytest.mark.parametrize(
    ("limit", "script", "seconds"),
    [("time", "sleep 600", 5), ("output", "yes", 60), ("memory", "exec tail /dev/zero", 60)],
)
def test_a_limit_stops_the_container(base, limit, script, seconds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mark = secrets.token_hex(8)
    assert run(base, f"{script} # {mark}", seconds=seconds).exceeded == limit
    assert mark not in podman("ps", "--all", "--no-trunc")
    assert not list(tmp_path.iterdir())


def images_of(bench, dockerfile, said):
    bench.settings(environments={"shop": {"dockerfile": dockerfile}})
    bench.case("c1", environment="SHOP")
    return Images(load_valid_cases(bench.root), said.append)


def test_an_image_is_built_once_from_its_own_folder(bench, base):
    folder, said = bench.root / "benchmark/environments/shop", []
    write(folder / "Dockerfile", f"FROM {base}\nCOPY . /built\n")
    (folder / "link").symlink_to(bench.root / "benchmark/truth")
    built = set()
    for text in [secrets.token_hex(8)] * 2 + [secrets.token_hex(8)]:
        write(folder / "needs.txt", text)
        image = images_of(bench, "environments/shop/Dockerfile", said).of_case("c1")
        assert run(image, "ls /built; cat /built/needs.txt").out.decode() == f"Dockerfile\nneeds.txt\n{text}"
        built.add(image.name)
    assert said == ["Building the environment shop."] * 2
    podman("rmi", "--no-prune", *built)


def test_a_dockerfile_beside_the_truth_cannot_copy_it(bench, base):
    write(bench.root / "benchmark/Dockerfile", f"FROM {base}\nCOPY truth /truth\n")
    images = images_of(bench, "Dockerfile", said := [])
    for _ in range(2):
        with pytest.raises(BrokenEnvironmentError, match="`shop`: its image does not build") as error:
            images.of_case("c1")
    assert "truth" in error.value.output
    assert len(said) == 1


def test_the_held_folder_is_never_built_in(bench, monkeypatch):
    path = write(bench.root / "benchmark/shop/Dockerfile", "FROM scratch\n")
    monkeypatch.setenv("NEEDLEBOARD_HELD", str(path.parent / "held"))
    with pytest.raises(DataError, match="must not contain truth"):
        images_of(bench, "shop/Dockerfile", []).of_case("c1")


@pytest.mark.parametrize(
    ("environments", "message"),
    [
        ({"shop": {}}, "it is empty"),
        ({"shop": {"image": "a", "dockerfile": "b"}}, "keep one"),
        ({"shop": {"image": "--privileged"}}, "not an image's name"),
        ({"shop": {"dockerfile": "absent"}}, "there is no file `absent`"),
        ({"shop": {"dockerfile": "../Dockerfile"}}, "leaves its folder"),
        ({"shop": {"dockerfile": "truth/c1.yaml"}}, "must not contain truth"),
        ({"shop": {"image": "a"}, "Shop": {"image": "a"}}, "only in letter case"),
        ({"shops": {"image": "a"}}, "unknown environment `shop`; did you mean `shops`?"),
    ],
)
def test_a_wrong_environment_is_reported(bench, environments, message):
    bench.settings(environments=environments)
    bench.case("c1", environment="shop")
    result = bench.run("validate")
    assert result.code == 1
    assert message in result.text


def test_this_machine_s_names_are_not_seen_and_only_tmp_and_shm_are_written(base):
    script = "cat /etc/hosts; for at in /run /var/tmp /tmp /dev/shm; do touch $at/x && echo $at; done"
    assert run(base, script).out.decode() == "127.0.0.1 localhost sandbox\n::1 localhost\n/tmp\n/dev/shm\n"
