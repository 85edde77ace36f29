"""The cache reader, against real CMake and against files as people save them."""

import subprocess

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from doctor import diagnose
from doctor.cmake.cache import is_true, parse_cache
from doctor.facts.intent.files import make_assignments
from doctor.fix.command import wheel_cmake
from doctor.reading import read_settings
from tests.support.workstation import REPOSITORY, ids, states

pytestmark = pytest.mark.filterwarnings("ignore::UnicodeWarning")

RECORDED = REPOSITORY / "fixtures/recorded"
CACHE = (RECORDED / "caffe-misspelt-flag/CMakeCache.txt").read_text()

# CMake keeps a value of nothing but blanks; here it is empty, since pasting adds them.
text = st.text(" \t'\"=:#/\\$;[]{}()aZ0é中-", max_size=8).filter(lambda value: not value.isspace())
lines = st.builds(
    lambda indent, name, quoted, kind, value: indent + (f'"{name}:="' if quoted else name) + kind + "=" + value,
    st.sampled_from(["", "  ", "\t"]),
    st.from_regex(r"K[A-Z0-9_.+-]{0,4}", fullmatch=True),
    st.booleans(),
    st.sampled_from([":BOOL", ":STRING", ":PATH", ":INTERNAL", ":STATIC", ":UNINITIALIZED", ":ODD", ""]),
    text | st.sampled_from(["on", "Off", "0", "n", "x-NOTFOUND", "x-notfound", "IGNORE", "2", "''"]),
)
DUMP = """cmake_minimum_required(VERSION 3.22)
project(dump NONE)
get_cmake_property(names CACHE_VARIABLES)
list(FILTER names INCLUDE REGEX "^K")
foreach(name IN LISTS names)
  get_property(value CACHE "${name}" PROPERTY VALUE)
  get_property(type CACHE "${name}" PROPERTY TYPE)
  set(truth False)
  if(value)
    set(truth True)
  endif()
  file(APPEND ${CMAKE_BINARY_DIR}/dump "${name}|${type}|${truth}|${value}\\n")
endforeach()
"""


@settings(max_examples=20, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(st.lists(lines, min_size=15, max_size=40), st.sampled_from(["\n", "\r\n"]))
def test_reads_what_cmake_reads(tmp_path_factory, entries, newline):
    directory = tmp_path_factory.mktemp("cache")
    content = newline.join(["A:BOOL=1", "B:BOOL=1", "CMAKE_MAKE_PROGRAM:FILEPATH=/bin/sh", *entries, ""])
    (directory / "CMakeCache.txt").write_bytes(content.encode())
    (directory / "CMakeLists.txt").write_text(DUMP)
    subprocess.run([wheel_cmake(), "-S", directory, "-B", directory], capture_output=True, check=True)
    ours = {f"{e.name}|{e.type}|{is_true(e.value)}|{e.value}" for e in parse_cache(content) if e.name[0] == "K"}
    assert ours == set((directory / "dump").read_text(encoding="utf-8").splitlines())


def test_help_text_and_properties():
    cache = parse_cache("//First\n// part\n//\\nsecond\nA:BOOL=ON\nB:PATH=\nA-ADVANCED:INTERNAL=1\n")
    assert cache.get("A").help == "First part\nsecond"
    assert (cache.is_advanced("A"), cache.is_advanced("B"), "A-ADVANCED" in cache) == (True, False, False)


def without_comments(text):
    return "".join(line for line in text.splitlines(True) if not line.startswith(("#", "//")))


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "gbk": lambda text: ("//编译选项\n" + text).encode("gbk"),
    "latin-1": lambda text: ("//Réglages\n" + text).encode("latin-1"),
    "no comments": lambda text: without_comments(text).rstrip().encode(),
    "indented": lambda text: "".join("    " + line for line in text.splitlines(True)).encode(),
    "quoted": lambda text: "".join("> " + line for line in text.splitlines(True)).encode(),
    "fenced": lambda text: f"Hi: I ran cmake -DUSE_NCCL=ON here\n```\n{text}```\nAny idea? x = y\n".encode(),
    "on": lambda text: text.replace("=ON\n", "=on\n").replace("=OFF\n", "=False\n").encode(),
    "1": lambda text: text.replace("=ON\n", "=1\n").replace("=OFF\n", "=0\n").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_same_diagnosis_however_it_was_saved(tmp_path, form):
    (tmp_path / "plain").write_text(CACHE)
    (tmp_path / "saved").write_bytes(SAVED[form](CACHE))
    plain, saved = diagnose(tmp_path / "plain"), diagnose(tmp_path / "saved")
    assert (states(saved), ids(saved), ids(saved, "warning")) == (states(plain), ["flag-misspelt"], [])
    assert saved["fix"] == plain["fix"]


@pytest.mark.parametrize("form", sorted(SAVED.keys() - {"quoted"}))
def test_makefile_config_however_it_was_saved(tmp_path, form):
    (tmp_path / "saved").write_bytes(SAVED[form]("USE_NCCL := 1 # yes\nDIRS := /a \\\n /b\nDIRS += $(NONE)/c\n"))
    found = make_assignments(read_settings(tmp_path / "saved"))
    assert (found["USE_NCCL"].value, found["DIRS"].value.split()) == ("1", ["/a", "/b", "/c"])


@pytest.mark.parametrize(("name", "encoding"), [("我的项目", "gbk"), ("café crème", "latin-1"), ("Müller", "utf-16")])
def test_paths_keep_their_letters(tmp_path, name, encoding):
    (tmp_path / "saved").write_bytes(CACHE.replace("/src/caffe", f"/{name}/caffe").encode(encoding))
    assert diagnose(tmp_path / "saved")["fix"]["argv"][2] == f"/{name}/caffe"


def test_a_cache_cut_anywhere_never_gives_a_wrong_state_or_an_alarm(tmp_path):
    whole = (RECORDED / "caffe-healthy/CMakeCache.txt").read_text()
    for end in range(2000, whole.index("\nCMAKE_ROOT:"), 211):
        (tmp_path / "cut").write_text(whole[:end])
        report = diagnose(tmp_path / "cut")
        assert (ids(report), ids(report, "warning")) == ([], ["cache-damaged"]), end
        assert "off" not in states(report).values(), end


@pytest.mark.parametrize("value", ["/a\0b", "9" * 5000, "~", ";;", "/" + "a" * 5000], ids=range(5))
def test_absurd_values_are_survived(tmp_path, value):
    text = (RECORDED / "pytorch-two-toolkits/CMakeCache.txt").read_text()
    names = ("TORCH_BUILD_VERSION", "CUDNN_ROOT", "NCCL_INCLUDE_DIRS", "CUDA_VERSION", "CMAKE_PREFIX_PATH")
    text += "".join(f"{name}:STRING={value}\n" for name in names) + f"CMAKE_CACHEFILE_DIR:INTERNAL={tmp_path}\n"
    (tmp_path / "CMakeCache.txt").write_text(text)
    assert diagnose(tmp_path, env={})["project"]["id"] == "pytorch"


def test_listing_and_merge_markers_are_named(tmp_path):
    listed = [line for line in CACHE.splitlines() if any(f":{kind}=" in line for kind in ("BOOL", "PATH", "STRING"))]
    (tmp_path / "listing").write_text("-- Cache values\n" + "\n".join(listed))
    (tmp_path / "merged").write_text(f"<<<<<<< HEAD\nUSE_NCCL:BOOL=ON\n=======\n{CACHE}>>>>>>> theirs\n")
    for name, words in (("listing", "cmake -L"), ("merged", "merge conflict")):
        report = diagnose(tmp_path / name)
        assert (report["project"]["id"], states(report)["nccl"]) == ("caffe", "off")
        assert any(words in finding["title"] for finding in report["findings"])
