"""A project that fetches its submodules while it configures, as Paddle does."""

import shutil

import pytest

from tests.support.installs import link, write
from tests.support.workstation import ids

THIRD_PARTY = """
if(NOT WITH_SETUP_INSTALL)
  execute_process(COMMAND git submodule update --init WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
endif()
set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)
include(external/zlib)
"""


@pytest.fixture(autouse=True)
def git(machine):
    """A clone with two submodules, of which the configure needs zlib."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    machine.check_out("like-paddle")
    for tool in ("git", "sed", "basename"):
        link(machine.bin / tool, shutil.which(tool))
    machine.env["GIT_ALLOW_PROTOCOL"] = "file"

    def run(*arguments, cwd=machine.source):
        done = machine.run(["git", "-c", "user.name=a", "-c", "user.email=a@b", *arguments], cwd=cwd)
        assert done.returncode == 0, done.stderr

    write(machine.source / "cmake/third_party.cmake", THIRD_PARTY)
    write(machine.source / "cmake/external/zlib.cmake", "file(READ ${CMAKE_SOURCE_DIR}/third_party/zlib/zlib.h text)")
    upstream = write(machine.home / "upstream/zlib.h").parent
    for arguments in (["init"], ["add", "."], ["commit", "-m", "first"]):
        run(*arguments, cwd=upstream)
    run("init")
    for name in ("zlib", "optional"):
        run("submodule", "add", upstream, f"third_party/{name}")
    run("commit", "-m", "first")
    run("submodule", "deinit", "third_party/optional")
    return run


@pytest.mark.parametrize("left", ["", "gitdir: /gone"], ids=["archive", "copied worktree"])
def test_a_whole_tree_that_is_no_repository(machine, left):
    shutil.rmtree(machine.source / ".git")
    if left:
        write(machine.source / ".git", left)
    machine.configure("-DWITH_GPU=OFF", ok=False)
    assert ids(machine.cure()[0]) == ["submodule-update-fails"]


def test_an_archive_without_submodules_has_no_command(machine, git):
    git("submodule", "deinit", "--all")
    shutil.rmtree(machine.source / ".git")
    machine.configure("-DWITH_GPU=OFF", ok=False)
    report = machine.diagnose()
    assert (ids(report), report["steps"]) == (["submodules-empty"], [])


def test_they_are_fetched_first_where_the_configure_will_not(machine, git):
    git("submodule", "deinit", "--all")
    assert "submodules-empty" not in ids(machine.diagnose(path=machine.source))
    machine.configure("-DWITH_GPU=OFF", "-DWITH_SETUP_INSTALL=ON", ok=False)
    before, _ = machine.cure()
    assert ([step["kind"] for step in before["steps"]], before["fix"]) == (["install", "configure"], None)


def test_a_fetch_that_failed_is_not_promised_to_work(machine, git):
    git("submodule", "deinit", "--all")
    shutil.rmtree(machine.source / ".git/modules")
    shutil.rmtree(machine.home / "upstream")
    machine.configure("-DWITH_GPU=OFF", ok=False)
    report = machine.diagnose()
    assert (ids(report), report["steps"]) == (["submodules-empty"], [])
