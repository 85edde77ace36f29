import re

import pytest

from doctor.logs.libraries import LIBRARIES, named, owner, readable
from tests.logs.catalogue import read, root_cause


def test_each_pattern_of_each_row_has_an_example():
    hits = (root_cause(example.log).hits[0].values for example in read("libraries.txt"))
    names = [values.get("name") or values["path"].rpartition("/")[2] for values in hits]
    for row in LIBRARIES:
        symbols = [name for name in names if owner(name) == row]
        assert any(named(name) == row for name in names if "." in name or name not in symbols), row.label
        for start in filter(None, (*(f"{scope}::" for scope in row.namespaces), row.symbols)):
            assert any(re.match(start, symbol, re.I) for symbol in symbols), (row.label, start)


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("libboost_python310.so", "Boost.Python"),
        ("boost/thread.hpp", "Boost"),
        ("CUDA_nvinfer_LIBRARY", "TensorRT"),
        ("libavcodec.58.dylib", "FFmpeg"),
        ("z", "zlib"),
        ("zmq", None),
        ("glm/vec3.hpp", None),
    ],
)
def test_a_file_or_variable_names_its_library(name, label):
    assert getattr(named(name), "label", None) == label


@pytest.mark.parametrize(
    ("symbol", "plain", "label"),
    [
        ("_ZN2cv3Mat6createEiii", "cv::Mat::create", "OpenCV"),
        ("_ZTIN2at6TensorE", "at::Tensor", "PyTorch"),
        ("_ZN6google14FlagRegistererC1Ev", "google::FlagRegisterer", "gflags"),
        ("_Z4foldPfi", "fold", None),
        ("dgetrf_", "dgetrf_", "BLAS and LAPACK"),
        ("_ZN999x", "x", None),
    ],
)
def test_a_symbol_is_spelt_out_and_placed(symbol, plain, label):
    assert (readable(symbol), getattr(owner(symbol), "label", None)) == (plain, label)


@pytest.mark.parametrize(
    ("log", "words"),
    [
        ("a.c:(.text+0x1): undefined reference to `deflateEnd'", "zlib on the link line (-lz)"),
        ("ImportError: /p/_a.so: undefined symbol: magma_init", "The copy of MAGMA that is loaded"),
        ("dyld: Library not loaded: @rpath/libglog.0.dylib", "DYLD_LIBRARY_PATH"),
        ("Could not locate cudnn_ops64_9.dll", "DLL's directory on PATH"),
        ("  Could NOT find OpenCL (missing: OpenCL_LIBRARY OpenCL_INCLUDE_DIR)", "-DOpenCL_LIBRARY and"),
        ("Error\tLNK1104\tcannot open file 'zip.lib'\tapp", "/LIBPATH"),
    ],
)
def test_advice_is_in_the_terms_of_the_library_and_the_system(triage, log, words):
    assert words in triage(log).findings[0].help
