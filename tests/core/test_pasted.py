"""A pasted cache reads like the clean one, or the doctor says what happened to it."""

import re
import textwrap

import pytest

from doctor import DoctorError, diagnose
from doctor.cmake.cache import parse_cache
from doctor.cmake.pasted import parse_pasted
from tests.support.workstation import REPOSITORY, ids, states

RECORDED = REPOSITORY / "fixtures/recorded"
CAFFE = (RECORDED / "caffe-misspelt-flag/CMakeCache.txt").read_text()
TORCH = (RECORDED / "pytorch-two-toolkits/CMakeCache.txt").read_text()
both = pytest.mark.parametrize("text", [CAFFE, TORCH], ids=["caffe", "pytorch"])


def content(cache):
    return {entry.name: (entry.type, entry.value) for entry in cache}, cache.properties, cache.damage


def prefixed(text, form):
    return "".join(form.format(n, n % 60) + line for n, line in enumerate(text.splitlines(True), 1))


def folded(text, width):
    return "".join(line[at : at + width] + "\n" for line in text.splitlines() for at in range(0, len(line) or 1, width))


def trimmed(text):
    return re.sub(r"[ \t]+\n", "\n", text)


def diagnosed(tmp_path, text):
    (tmp_path / "pasted").write_text(text)
    return diagnose(tmp_path / "pasted")


@pytest.mark.parametrize("finish", [str, trimmed])
@pytest.mark.parametrize(
    "form",
    [
        "{0:6}\t",
        "{0}:",
        "{0:4} ",
        "build/CMakeCache.txt:{0}:",
        "> ",
        ">> ",
        "> > ",
        "+",
        "-",
        "< ",
        "2031-02-03T04:05:{1:02}.{0:07}Z ",
        "build\tRun cat\t2031-02-03T04:05:{1:02}.1234567Z ",
        "[04:05:{1:02}] ",
        "#14 {1}.{0} ",
        "trainer_1  | ",
        "\x1b[32m{0}\x1b[m:",
    ],
)
def test_prefixes(tmp_path, form, finish):
    text = "Here is mine:\n" + finish(prefixed(CAFFE, form))
    assert content(parse_pasted(text, "it")) == content(parse_cache(CAFFE))
    assert diagnosed(tmp_path, text)["fix"] == diagnosed(tmp_path, CAFFE)["fix"]


@both
@pytest.mark.parametrize("width", [60, 72, 79, 80, 100, 120, 132, 200])
@pytest.mark.parametrize(
    "paste",
    [
        folded,
        lambda text, width: trimmed(folded(text, width)),
        lambda text, width: prefixed(folded(text, width), "> "),
        lambda text, width: folded(prefixed(text, "{0:6}  "), width),
        lambda text, width: f"$ cat CMakeCache.txt\n{folded(text, width)}{'Any idea? ' * 30}\n",
    ],
    ids=["plain", "trimmed", "then quoted", "numbered first", "among words"],
)
def test_wrapped_at_the_terminals_edge(text, width, paste):
    assert content(parse_pasted(paste(text, width), "it")) == content(parse_cache(text))


@both
@pytest.mark.parametrize("width", [40, 72, 100])
def test_wrapped_between_words_is_named_and_no_value_is_wrong(text, width):
    lines = (textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False) for line in text.split("\n"))
    entries, _, damage = content(parse_pasted("\n".join(lines), "it"))
    assert damage == "garbled"
    assert entries.items() <= content(parse_cache(text))[0].items()


@pytest.mark.parametrize("ending", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "words",
    [
        "I also tried exporting\nUSE_NCCL=1\n",
        "USE_NCCL=1\nCUDA_HOME=/opt/cuda\nPATH=/bin\n",
        "On the other machine it is\nUSE_NCCL:BOOL=ON\nUSE_MPI:BOOL=ON\n",
        "cmake .. -DUSE_NCCL:BOOL=ON\n",
        "My code:\n// a comment\n",
    ],
)
def test_words_around_it_change_nothing(tmp_path, words, ending):
    clean = diagnosed(tmp_path, CAFFE)
    for text in (CAFFE.rstrip() + ending + words, words + CAFFE):
        assert content(parse_pasted(text, "it")) == content(parse_cache(CAFFE))
        assert diagnosed(tmp_path, text)["fix"] == clean["fix"]


def test_an_entry_edited_by_hand_counts(tmp_path):
    assert parse_pasted(CAFFE.replace("USE_NCCL:BOOL=OFF", "USE_NCCL=ON"), "it").is_on("USE_NCCL")
    local = CAFFE.replace("/src/caffe/build", str(tmp_path))
    (tmp_path / "CMakeCache.txt").write_text(local + "USE_NCCL=ON\n")
    assert "flag-misspelt" not in ids(diagnose(tmp_path, env={}))


@pytest.mark.parametrize("lines", ["[...]", "-USE_NCCL:BOOL=OFF\n+USE_NCCL:BOOL=ON"])
def test_foreign_lines_inside_are_named(tmp_path, lines):
    report = diagnosed(tmp_path, prefixed(CAFFE, " ").replace(" USE_NCCL:BOOL=OFF", lines))
    assert "cache-damaged" in ids(report, "warning")


def test_two_caches_are_refused(tmp_path):
    with pytest.raises(DoctorError, match="more than one cache"):
        diagnosed(tmp_path, CAFFE + TORCH)


def test_every_cut_is_noticed_or_loses_only_private_entries():
    """Every position, in a cache that is short enough for that."""
    kept = r"CMAKE_(AR|ROOT|HOME_DIRECTORY)|CUDA_TOOLKIT_ROOT|FIND_PACKAGE.*_CUDA|USE_NCCL|Snappy_LIB|_GNU"
    text = re.sub(rf"(?m)^(?://.*\n)*(?!{kept})\w.*\n(?:\n(?!#))?", "", CAFFE)
    whole = parse_cache(text)
    assert whole.damage is None
    for end in range(text.index("USE_NCCL:"), len(text)):
        for cut in (parse_cache(text[:end]), parse_pasted(text[:end], "it")):
            wrong = [entry.name for entry in cut if entry.value != whole.value(entry.name)]
            lost = [entry.name for entry in whole if entry.name not in cut]
            assert all(name.startswith("_") for name in wrong + (lost if cut.whole else [])), end


@both
def test_a_cut_in_the_internal_section_gives_the_same_answer_or_a_warning(tmp_path, text):
    clean = diagnosed(tmp_path, text)
    for end in range(text.index("\nCMAKE_ROOT:"), len(text), 397):
        for cut in (text[:end], text[: text.rindex("\n", 0, end) + 1]):
            report = diagnosed(tmp_path, cut)
            assert report == clean or "cache-damaged" in ids(report, "warning"), end
            assert all(state in (states(clean)[name], "unknown") for name, state in states(report).items()), end


@both
def test_a_lost_last_line_end_is_no_cut(tmp_path, text):
    assert diagnosed(tmp_path, text.rstrip()) == diagnosed(tmp_path, text)


def test_a_cut_among_hidden_options_is_noticed():
    text = re.split(r"(?m)^[U-z].*:INTERNAL=", CAFFE)[0] + "USE_CUFILE:INTERNAL=OFF\n"
    assert (parse_cache(text).damage, parse_cache(text + "\n").damage) == ("unfinished", None)
