import pytest

from doctor.logs.signatures.fallback.statements import STATEMENTS

SENTENCES = {
    "cudnn-not-loaded": "viewer: libcudnn_ops.so.9 is missing",
    "nccl-not-loaded": "trainer: unable to locate libnccl.so.2",
    "cuda-library-not-loaded": "plugin.dll depends on cufft64_11.dll, which is missing",
    "library-not-loaded": "Fatal: the module libfold.so could not be loaded",
    "cl-not-on-path": "ValueError: cl.exe does not exist in any known place",
    "visual-studio-missing": "OSError: unable to locate MSBuild",
    "arch-not-built": "solver: this binary does not support compute capability 9.0",
    "host-compiler-unsupported": "RuntimeError: gcc version 14 is too new for these kernels",
    "driver-too-old": "Error: your graphics driver is outdated",
    "built-without-option": "this needs a rebuild with the flag APP_FP16=ON",
    "built-without-cuda": "the GPU solver was never built",
    "cuda-not-found": "ValueError: run export CUDA_HOME=... first",
    "submodule-missing": "AssertionError: deps/zip is missing, use git clone",
    "download-failed": "running build_ext\nerror: HTTP Error 503: Service Unavailable",
    "package-missing": "RuntimeError: could not load NVSHMEM",
    "package-versions-differ": "ValueError: the TensorFlow version 2.9 is incompatible with these ops",
    "host-out-of-memory": "loader: not enough system memory for the table",
    "gpu-out-of-memory": "renderer: the scene does not fit in VRAM",
    "allocation-failed": "solver stopped with exception std::bad_alloc",
    "tensor-types-differ": "input 'ids' is INT32, but the model expects INT64",
    "tensor-devices-differ": "ValueError: both tensors need the same device",
    "dataloader-pickle": "PicklingError: Can't pickle <class 'Row'>",
    "cuda-after-fork": "worker: initialization error after fork",
    "nccl-network": "ucx: peer 3: No route to host",
    "nccl-warned": "n1:7:9 [0] mr.c:9 NCCL WARN Unable to register memory",
    "kernel-bad-address": "solver: GPU step made an invalid memory access",
    "built-without-part": "solver: the MPI reader was not compiled",
    "requirement-not-found": "Ceres headers not found",
}


@pytest.mark.parametrize(("name", "sentence"), SENTENCES.items())
def test_a_sentence_in_a_programs_own_words(triage, name, sentence):
    assert [finding.id for finding in triage(sentence).findings] == [name]


def test_each_has_a_sentence():
    assert list(SENTENCES) == list(STATEMENTS)


@pytest.mark.parametrize("sentence", SENTENCES.values())
def test_the_same_sentence_in_passing_is_no_finding(triage, sentence):
    assert not triage(sentence.replace("\n", "\nINFO ").join(("INFO ", "\n"))).findings


def test_a_run_that_goes_on_has_got_past_it(triage):
    assert not triage(SENTENCES["gpu-out-of-memory"] + "\nframe 1\nframe 2\nframe 3\nsaved").findings
