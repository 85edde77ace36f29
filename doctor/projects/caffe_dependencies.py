"""What Caffe needs besides the GPU libraries, and where its source does not fit their current releases."""

import re

from doctor.cmake.build import Build
from doctor.projects.profile import Dependency, SourceBreak
from probes.packages import Package

_LISTFILE = "cmake/Dependencies.cmake"
_BYTES_LIMIT = SourceBreak(
    "SetTotalBytesLimit lost its second argument in protobuf 3.18",
    ("src/caffe/util/io.cpp",),
    r"SetTotalBytesLimit\(\w+, *\w+\)",
    ((r"\(SetTotalBytesLimit([^,]*\),[^)]*", r"\1"),),
    ("include/google/protobuf/io/coded_stream.h", "SetTotalBytesLimit"),
    ("include/google/protobuf/io/coded_stream.h", r"void SetTotalBytesLimit\([^)]*,"),
)
_BOOST_SYSTEM = SourceBreak(
    "this Boost has no system library; since 1.69 its headers are enough",
    (_LISTFILE,),
    r"find_package\(Boost .*COMPONENTS system ",
    (("COMPONENTS system ", "COMPONENTS "),),
    ("include/boost/version.hpp", r"BOOST_VERSION 1(?:069|0[7-9]\d|[1-9]\d\d)\d\d"),
    ("lib/libboost_system.so", ""),
)
_GLOG_EXPORT = SourceBreak(
    "glog 0.7 refuses to be included without GLOG_USE_GLOG_EXPORT, which only its own CMake package defines",
    (_LISTFILE,),
    r"list\(APPEND Caffe_LINKER_LIBS \w* ?\$\{GLOG_LIBRARIES",
    (
        (
            r"^list(APPEND Caffe_LINKER_LIBS.*GLOG_LIBRARIES.*",
            r"&\nlist(APPEND Caffe_DEFINITIONS PUBLIC -DGLOG_USE_GLOG_EXPORT)",
        ),
    ),
    ("include/glog/logging.h", "GLOG_USE_GLOG_EXPORT"),
    cured_by="GLOG_USE_GLOG_EXPORT",
)
_LOAD_IMAGE = SourceBreak(
    "OpenCV 4 renamed CV_LOAD_IMAGE_* to cv::IMREAD_*",
    ("src/caffe/util/io.cpp", "src/caffe/layers/window_data_layer.cpp", "src/caffe/test/test_io.cpp"),
    r"CV_LOAD_IMAGE_",
    (("CV_LOAD_IMAGE_", "cv::IMREAD_"),),
    ("include/opencv4/opencv2/core.hpp", ""),
    cured_by="IMREAD_",
)
_ABSEIL = (
    "include/google/protobuf/stubs/common.h",
    "absl/",
    "from release 22 on it needs Abseil, which Caffe does not link",
)


def _package(apt: str, dnf: str, pacman: str, brew: str, conda: str) -> Package:
    named: Package = {"apt": apt, "dnf": dnf, "pacman": pacman, "brew": brew, "conda": conda}
    return {manager: name for manager, name in named.items() if name}


def _libraries(name: str, *others: str) -> tuple[str, ...]:
    return (*(f"{lib}/lib{name}.so" for lib in ("lib/*", "lib", "lib64")), f"lib/lib{name}.dylib", *others)


_BOOST = _package(
    "libboost-system-dev libboost-thread-dev libboost-filesystem-dev", "boost-devel", "boost", "boost", "libboost-devel"
)
_OPENCV = ("lib/*/cmake/opencv4", "lib/cmake/opencv4", "lib64/cmake/opencv4", "share/OpenCV", "OpenCVConfig.cmake")
_DEPENDENCIES = (
    Dependency("Boost", "Boost_INCLUDE_DIR", ("include/boost", "boost/version.hpp"), _BOOST, breaks=(_BOOST_SYSTEM,)),
    Dependency(
        "Boost.Thread",
        "Boost_THREAD_LIBRARY_RELEASE",
        _libraries("boost_thread", "stage/lib", "lib/libboost_thread.a"),
        _BOOST,
    ),
    Dependency(
        "Glog",
        "GLOG_INCLUDE_DIR",
        ("include/glog",),
        _package("libgoogle-glog-dev", "glog-devel", "google-glog", "glog", "glog"),
        standards=(("include/glog/logging.h", "GLOG_USE_GLOG_EXPORT", 14),),
        breaks=(_GLOG_EXPORT,),
    ),
    Dependency(
        "GFlags",
        "GFLAGS_INCLUDE_DIR",
        ("include/gflags",),
        _package("libgflags-dev", "gflags-devel", "gflags", "gflags", "gflags"),
    ),
    Dependency(
        "Protobuf",
        "Protobuf_INCLUDE_DIR",
        ("include/google/protobuf",),
        _package("libprotobuf-dev protobuf-compiler", "protobuf-devel", "", "protobuf@21", "libprotobuf=3.21"),
        too_new=_ABSEIL,
        standards=(("include/google/protobuf/stubs/common.h", "<memory>", 11),),
        tool=("Protobuf_PROTOC_EXECUTABLE", "protoc", "libprotobuf.so"),
        breaks=(_BYTES_LIMIT,),
    ),
    Dependency(
        "HDF5",
        "HDF5_C_INCLUDE_DIR",
        ("include/hdf5.h", "include/hdf5"),
        _package("libhdf5-dev", "hdf5-devel", "hdf5", "hdf5", "hdf5"),
        "USE_HDF5",
    ),
    Dependency(
        "LMDB",
        "LMDB_INCLUDE_DIR",
        ("include/lmdb.h",),
        _package("liblmdb-dev", "lmdb-devel", "lmdb", "lmdb", "lmdb"),
        "USE_LMDB",
    ),
    Dependency(
        "LevelDB",
        "LevelDB_INCLUDE",
        ("include/leveldb",),
        _package("libleveldb-dev", "leveldb-devel", "leveldb", "leveldb", "leveldb"),
        "USE_LEVELDB",
    ),
    Dependency(
        "Snappy",
        "Snappy_INCLUDE_DIR",
        ("include/snappy.h",),
        _package("libsnappy-dev", "snappy-devel", "snappy", "snappy", "snappy"),
        "USE_LEVELDB",
    ),
    Dependency(
        "OpenCV",
        "OpenCV_DIR",
        _OPENCV,
        _package("libopencv-dev", "opencv-devel", "opencv", "opencv", "libopencv"),
        "USE_OPENCV",
        breaks=(_LOAD_IMAGE,),
    ),
)
_BLAS = (
    Dependency(
        "Atlas",
        "Atlas_BLAS_LIBRARY",
        _libraries("atlas", "lib/atlas-base", "lib64/atlas"),
        {"apt": "libatlas-base-dev"},
        when=("BLAS", "Atlas|atlas|"),
    ),
    Dependency(
        "OpenBLAS",
        "OpenBLAS_LIB",
        _libraries("openblas", "../opt/OpenBLAS"),
        _package("libopenblas-dev", "openblas-devel", "openblas", "openblas", "openblas"),
        when=("BLAS", "Open|open"),
    ),
    Dependency(
        "MKL",
        "MKL_INCLUDE_DIR",
        ("include/mkl.h", "../opt/intel"),
        {"apt": "libmkl-dev", "conda": "mkl-devel"},
        when=("BLAS", "MKL|mkl"),
    ),
)


def dependencies(build: Build) -> tuple[Dependency, ...]:
    """An option does without a package only where every search for it lies under that option."""
    text = build.source_text(_LISTFILE)

    def is_always_sought(needed: Dependency) -> bool:
        rest = re.sub(rf"(?ms)^if\s*\(\s*{needed.switch}\b.*?^endif", "", text)
        return bool(re.search(rf"find_package\(\s*{needed.label}\b", rest))

    found = tuple(one._replace(switch=None) if one.switch and is_always_sought(one) else one for one in _DEPENDENCIES)
    return found if build.system == "macos" else (*found, *_BLAS)
