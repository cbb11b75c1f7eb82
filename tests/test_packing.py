"""What travels to a cluster, and what does not."""

import subprocess
from pathlib import Path

import pytest

from murunner.engine import parcel as parcels
from murunner.engine.options import Generated, Supplied
from murunner.errors import UsageError
from murunner.java.maven import Maven
from murunner.java.options import JavaOptions
from murunner.java.project import open_project
from murunner.packing import check_holds_no_secret, pack, unpacked
from tests.trees import write

POM = "<project>{}</project>"


def git(folder, *words):
    subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True)


def delivered(parcel, target):
    parcels.unpack(parcel.packed(), target)
    return {path.relative_to(target).as_posix() for path in target.rglob("*") if path.is_file()}


def test_neither_git_nor_what_it_ignores_travels_unless_named(tmp_path):
    root = tmp_path / "shop"
    files = ("pom.xml", "mvnw", ".env", "tracked.env", "data/big", "sub/kept", "sub/secret", "mutants/m.env")
    write(root, dict.fromkeys(files, "") | {".gitignore": "*.env\ndata/", "sub/.gitignore": "secret"})
    (root / "mvnw").chmod(0o755)
    git(root, "init")
    git(root, "add", "--force", "tracked.env")
    git(root / "sub", "init")

    parcel, _, mutants = pack(JavaOptions(root), Supplied(root / "mutants"), [])
    inside = {"pom.xml", "mvnw", "tracked.env", ".gitignore", "sub/kept", "sub/.gitignore"}
    assert delivered(parcel, tmp_path / "one") == {f"a/b/shop/{name}" for name in inside} | {"mutants/m.env"}
    assert (tmp_path / "one/a/b/shop/mvnw").stat().st_mode & 0o777 == 0o755
    assert mutants == Supplied(Path("mutants"))
    assert parcel.ignored == [".env", "data", "sub/secret"]

    parcel.add_ignored(root / "data")
    parcel.add_ignored(root / ".git")
    assert {"a/b/shop/data/big", "a/b/shop/.git/HEAD"} <= delivered(parcel, tmp_path / "two")
    with pytest.raises(UsageError, match="--send takes"):
        parcel.add_ignored(tmp_path / "one")


def test_a_project_in_an_ignored_folder_travels(tmp_path):
    write(tmp_path, {".gitignore": "downloads/", "downloads/shop/pom.xml": ""})
    git(tmp_path, "init")
    parcel, *_ = pack(JavaOptions(tmp_path / "downloads/shop"), Generated(), [])
    assert delivered(parcel, tmp_path / "there") == {"a/b/shop/pom.xml"}


def test_a_module_arrives_with_its_reactor_parent_jars_and_tests_but_no_settings(tmp_path):
    root = tmp_path / "here/shop"
    poms = {"pom.xml": POM.format("<parent/><modules><module>cart</module></modules>"), "cart/pom.xml": ""}
    write(root, poms | {"../pom.xml": POM.format(""), "ci.xml": "<password>hunter2</password>"})
    write(tmp_path, {"z/last.jar": "2", "y/deep/zero.jar": "1", "built/ATest.class": "3"})
    java = JavaOptions(
        root / "cart",
        maven_home=tmp_path,
        maven_arguments=("-s", str(root / "ci.xml"), "-Pfast", "-Dmaven.repo.local=/repository"),
        compiled_tests=tmp_path / "built",
        jars=(tmp_path / "z", tmp_path / "y"),
    )
    parcel, packed, _ = pack(java, Generated(), [])
    assert "a/b/shop/ci.xml" not in delivered(parcel, tmp_path / "there")
    assert (packed.maven_home, packed.maven_arguments) == (None, ("-Pfast",))
    ours, theirs = open_project(java, []), open_project(unpacked(packed, tmp_path / "there"), [])
    assert (theirs.start, theirs.parents) == ("cart", ours.parents) and ours.parents
    assert [jar.read_text() for jar in theirs.jars] == [jar.read_text() for jar in ours.jars] == ["1", "2"]
    assert theirs.compiled_tests.files == ours.compiled_tests.files


@pytest.mark.parametrize(
    "words",
    [
        ["-Drepo.password=hunter2"],
        ["-D", "repo.password=hunter2"],
        ["--define", "repo.password=hunter2"],
        ["--define=repo.password=hunter2"],
        ["-DargLine=-Xmx1g -Drepo.password=hunter2"],
    ],
)
def test_a_credential_among_mavens_arguments_is_refused_and_not_repeated(tmp_path, words):
    check_holds_no_secret(JavaOptions(tmp_path, maven_arguments=("-Dauth.tests=false", "-Dlevel=3")))
    with pytest.raises(UsageError, match=r"-Drepo\.password=\.\.\. looks like a credential"):
        check_holds_no_secret(JavaOptions(tmp_path, maven_arguments=tuple(words)))
    assert "hunter2" in Maven(tmp_path / "mvn", tuple(words)).credentials(tmp_path)


def test_a_project_past_the_limit_is_refused_with_its_largest_file(tmp_path, monkeypatch):
    write(tmp_path, {"pom.xml": "", "dump": "x" * 100})
    monkeypatch.setattr(parcels, "LARGEST", 99)
    with pytest.raises(UsageError, match=r"largest file is .*dump"):
        pack(JavaOptions(tmp_path), Generated(), [])[0].packed()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("settings.xml", "<server><password> hunter 2 </password><id>north</id></server>"),
        ("settings.xml", "<db.token>hunter 2</db.token><sonar.projectKey>north</sonar.projectKey>"),
        ("settings.xml", '<argLine>-Dregion=north -Ddb.password="hunter 2"</argLine>'),
        (".mvn/maven.config", "-Dapi.secret='hunter 2'\n-Dregion=north\n"),
        (".mvn/wrapper/maven-wrapper.properties", "wrapperPassword='hunter 2'\nwrapperUser=north"),
    ],
)
def test_credentials_are_found_in_the_settings_and_in_the_projects_options(tmp_path, name, text):
    write(tmp_path, {name: text})
    found = Maven(tmp_path / "mvn", ("-s", str(tmp_path / "settings.xml"))).credentials(tmp_path)
    assert "hunter 2" in found and "north" not in found


@pytest.mark.parametrize(
    "text", ["<url>jdbc:x?a=1&amp;password=hunter2</url>", "-Durl=jdbc:x?password=hunter2"]
)
def test_a_password_in_a_url_is_a_credential(tmp_path, text):
    write(tmp_path, {".mvn/settings.xml": text * text.startswith("<")})
    assert "hunter2" in Maven(tmp_path / "mvn", (text,) * text.startswith("-")).credentials(tmp_path)
