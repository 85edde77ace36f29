"""Downloads and clones that failed during a build."""

from doctor.logs.signature import Advice, Seen, build_fault, warning
from doctor.logs.signatures.forms import missing_header

_OPENCV_FILES = r"boostdesc_\w+\.i|vgg_generated_\w+\.i"
_OPENCV = Advice(
    "OpenCV could not download {name} while configuring, and only warned",
    "CMakeDownloadLog.txt in the build directory has each address and target: "
    "fetch them into the source's .cache (or OPENCV_DOWNLOAD_PATH), or set https_proxy. Then configure again.",
)


def _download(seen: Seen) -> Advice:
    if status := seen.near(r"(?:HTTP Error|returned error:|ERROR|response code|status code) (40[0-9]|410)\b"):
        help_ = "Use a newer release of the project or a mirror, or download the file on another machine and name it."
        return Advice(f"the URL of a download no longer works (HTTP {status})", help_)
    fetch = "fetch the file on another machine and put it where the log says"
    if seen.near(r"Unsupported protocol|not supported or disabled"):
        help_ = f"Install an official CMake (`pip install cmake`), or {fetch}."
        return Advice("this CMake was built without SSL, so it cannot download over https", help_)
    if seen.near(r"does not match expected|mismatch|checksum") and not seen.near(r"d41d8cd9|status_code|e3b0c442"):
        help_ = (
            "Delete it and download again: a proxy or a broken network leaves an error page or half a file. If the "
            "hash stays the same, the archive changed upstream: update the pinned hash (URL_HASH), or use a newer "
            "release."
        )
        return Advice("a download does not have the checksum that the project expects", help_)
    help_ = (
        f"Check the URL, network, proxy (https_proxy) and SSL certificates, or {fetch}. Delete the partial "
        "download first."
    )
    return Advice("the build could not download a dependency, or got a broken file", help_)


SIGNATURES = (
    build_fault("opencv-file-missing", _OPENCV, *missing_header(_OPENCV_FILES)),
    warning(
        "opencv-download-failed",
        _OPENCV,
        r"(?P<name>IPPICV|FFMPEG|ADE|TBB|xfeatures2d/\w+|face_landmark\w*|data|wechat_qrcode|NVIDIA_OPTICAL_FLOW): "
        r"Download failed",
    ),
    build_fault(
        "caffe-prebuilt-missing",
        "Caffe's prebuilt dependencies for Windows do not exist for MSVC {name} with this Python",
        r"Could not find url for MSVC version = (?P<name>\d+)",
        help="Use Visual Studio 2015 (v140) with Python 2.7 or 3.5, or build them yourself and set "
        "USE_PREBUILT_DEPENDENCIES=OFF.",
    ),
    build_fault(
        "download-failed",
        "the build could not download a dependency, or got a broken file",
        r"Each download failed",
        r"Failed to clone repository",
        r"file DOWNLOAD (?:HASH mismatch|cannot compute hash)",
        r"Hash mismatch, removing",
        r"Problem with archive_read_next_header",
        advise=_download,
    ),
    build_fault(
        "git-unreachable",
        "git could not download a repository that the build needs",
        r"fatal: unable to access 'https?:",
        help="Check the network connection, the proxy (https_proxy) and the CA certificates, or clone it from a mirror "
        "or on another machine and copy it in; then build again.",
        vague=True,
    ),
    build_fault(
        "git-distrusts-tree",
        "git refuses a checkout that belongs to another user, as in a container",
        r"detected dubious ownership in repository",
        help="Run `git config --global --add safe.directory DIR` for it and its submodules, or change its owner.",
    ),
)
