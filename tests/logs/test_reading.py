import gzip
import io
import textwrap
import tracemalloc

import pytest

from doctor.logs import reader
from doctor.logs.explain import explain
from doctor.model.errors import DoctorError

pytestmark = pytest.mark.filterwarnings("ignore::UnicodeWarning")

LOG = """\
-- The CUDA compiler identification is NVIDIA 12.4.131
[ 12%] Building CUDA object CMakeFiles/app.dir/k.cu.o
CMake Error at /usr/share/cmake/Modules/FindPackageHandleStandardArgs.cmake:230 (message):
  Could NOT find
  NCCL (missing: NCCL_LIBRARY)
"""
CHINESE = "构建中\nring.cc:1:10: 致命错误\uff1anccl.h\uff1a没有那个文件或目录\n"


class Pipe(io.RawIOBase):
    """Gives its parts one read at a time, and cannot seek."""

    def __init__(self, parts):
        self.parts = iter(parts)

    def read(self, size=-1):
        return next(self.parts, b"")


def place(explanation):
    return [(finding.id, finding.because[0].line) for finding in explanation.findings]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings_line_ends_and_gzip(triage, encoding, newline, pack):
    assert place(triage(pack(CHINESE.replace("\n", newline).encode(encoding)))) == [("nccl-not-found", 2)]


@pytest.mark.parametrize(
    "prefix",
    [
        "2031-02-03T04:05:06.1234567Z ",
        "build\tRun make\t2031-02-03T04:05:06.1234567Z ",
        "[04:05:06] ",
        "#14 31.52 ",
        "[rank11]: ",
        "[1,0]<stderr>:",
        "3: ",
        "7>",
        "1> [CMake] ",
        "> ",
        "trainer_1  | ",
        "(worker pid=41) ",
        "\x1b[1;31m",
        "\x1b[0m[04:05:06] #14 31.52 ",
    ],
)
def test_prefixes_do_not_break_a_message_of_several_lines(triage, prefix):
    assert place(triage(textwrap.indent(LOG, prefix))) == [("nccl-not-found", 3)]


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("cp1252", "r\xe9seau.cc:1:10: erreur fatale: nccl.h: Aucun fichier ou dossier de ce type"),
        ("gbk", "ring.cc:1:10: fatal error: nccl.h: 沒有此一檔案或目錄"),
    ],
)
def test_accents_are_told_from_chinese(triage, encoding, line):
    assert place(triage(line.encode(encoding))) == [("nccl-not-found", 1)]
    assert triage("error: d\xe9fini deux fois".encode("cp1252")).error_lines[0].text == "error: d\xe9fini deux fois"


def test_a_line_of_eighty_characters_may_be_whole_or_cut(triage):
    whole = "The detected CUDA version (12.4) mismatches the version that was used to compile\nPyTorch (11.7)."
    cut = "/opt/work/projects/trainer/build/CMakeFiles/app.dir/ring.cc.o: undefined referen\nce to `ncclBcast'"
    assert place(triage(whole)) == [("torch-cuda-differs", 1)]
    assert place(triage(cut)) == [("nccl-not-linked", 1)]


@pytest.mark.parametrize("quoted", ["\\u2018cudnnGetRNNDescriptor\\u2019", "\ufffdcudnnGetRNNDescriptor\ufffd"])
def test_quotes_that_were_escaped_or_lost(triage, quoted):
    assert place(triage(f"a.c:1:1: error: {quoted} undeclared")) == [("cudnn-api-removed", 1)]


def test_colours_inside_a_message(triage):
    log = "\x1b[01m\x1b[Ka.cc:1:\x1b[m\x1b[K \x1b[01;31m\x1b[Kfatal error: \x1b[m\x1b[Kcudnn.h: No such file"
    assert place(triage(log)) == place(triage(log.replace("\x1b", ""))) == [("cudnn-not-found", 1)]


def test_lines_joined_by_pasting(triage):
    assert place(triage(LOG.replace("\n", " "))) == [("nccl-not-found", 1)]


def test_lines_cut_at_the_terminals_edge(triage):
    line = "/" + "deep/" * 11 + "a.cc:1:10: fatal error: nccl.h: No such file or directory"
    log = f"start\n{line[:80]}\n{line[80:]}\nld: cannot find -lcudnn\n"
    assert place(triage(log)) == [("nccl-not-found", 2), ("cudnn-not-found", 4)]


def test_chinese_linker_message(triage):
    log = "a.cc:(.text+0x1)\uff1a对\u2018ncclCommSplit\u2019未定义的引用"
    assert place(triage(log)) == [("nccl-too-old", 1)]


def test_encodings_mixed_in_one_log(triage):
    assert place(triage(b"caf\xe9 \xff\n" + CHINESE.encode("gbk") + "\u2713".encode())) == [("nccl-not-found", 3)]


def test_gzip_cut_short_or_in_several_members(triage):
    assert place(triage(gzip.compress(b"one\n") + gzip.compress(LOG.encode())[:-8])) == [("nccl-not-found", 4)]


@pytest.mark.parametrize("separator", ["\n", " ", ""])
def test_a_message_is_found_wherever_a_block_ends(monkeypatch, triage, separator):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 8192)
    for count in range(780, 1700, 23):
        noise = f"........{separator}" * count
        line = 3 + noise.count("\n")
        assert place(triage(noise + LOG + noise)) == [("nccl-not-found", line)]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (gzip.compress(b"", mtime=0), "empty"),
        (b"\xff\xfe", "empty"),
        (bytes(range(256)) * 9, "binary"),
        (b"\0" * 99, "binary"),
        (b"\x1f\x8bnot gzip at all", "damaged"),
    ],
)
def test_refusals(triage, data, complaint):
    with pytest.raises(DoctorError, match=complaint):
        triage(data)


def test_an_endless_pipe_and_a_gzip_bomb_are_refused(monkeypatch, triage):
    monkeypatch.setattr(reader, "MAX_LOG_BYTES", 4 << 20)
    with pytest.raises(DoctorError, match="limit of 4 MiB"):
        explain(Pipe(iter(lambda: b"y\n" * reader.BLOCK_BYTES, None)))
    with pytest.raises(DoctorError, match="limit of 4 MiB"):
        triage(gzip.compress(b"y" * (5 << 20)))


def test_a_long_pipe_is_read_without_a_temporary_directory(monkeypatch):
    def no_room(**_):
        raise OSError

    parts = [b"." * reader.BLOCK_BYTES + b"\n", LOG.encode()]
    assert place(explain(Pipe(parts))) == [("nccl-not-found", 4)]
    monkeypatch.setattr(reader, "TemporaryFile", no_room)
    assert place(explain(Pipe(parts))) == [("nccl-not-found", 4)]


def test_memory_does_not_grow_with_one_long_line(triage):
    triage(LOG)
    tracemalloc.start()
    explanation = explain(Pipe([*[b"." * reader.BLOCK_BYTES] * 32, LOG.encode()]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert place(explanation) == [("nccl-not-found", 3)]
    assert peak < 24 * reader.BLOCK_BYTES


def test_a_loose_wording_counts_only_near_the_end_of_a_long_log():
    wording, filler = b"fatal: unable to locate cuDNN\n", [b"." * reader.BLOCK_BYTES + b"\n"] * 4
    assert place(explain(Pipe([*filler, wording]))) == [("cudnn-not-found", 5)]
    assert place(explain(Pipe([wording, *filler]))) == []
