"""What a log shows besides its errors: the project, how it was built, the toolkits."""

from collections.abc import Mapping
from typing import NamedTuple

from doctor.logs.feature_lines import FEATURE_LINES, PROJECT_ROWS
from doctor.logs.profiles import MODULES
from doctor.logs.scanner import Hit, Scan
from doctor.logs.summary import statements
from doctor.projects.profile import Profile

_WITHOUT_PROFILE = {
    "libtorch": (r"share[/\\]cmake[/\\](?:Caffe2|Torch)\b", r"Found torch: "),
    "torch-extension": (
        r"utils[/\\]cpp_extension\.py",
        r"-DTORCH_EXTENSION_NAME",
        r"Unknown CUDA arch \([^\n]*or GPU not supported",
        r"site-packages[/\\]torch[/\\]include",
    ),
    "ggml": (r"ggml[-_/\\]", r"llama[._-]cpp", r"LLAMA_(?:CUBLAS|CUDA)"),
    "xgboost": (r"xgboost",),
    "mxnet": (r"mxnet",),
    "opencv": (
        r"cmake[/\\]OpenCV(?:Detect|Utils|Download|Module|Find)",
        r"configuration for OpenCV",
        r"CMakeFiles[/\\]opencv_",
        r"opencv_contrib",
        r"ocv_(?:init_download|download|add_)",
        r"opencv[\w.-]*[/\\]modules[/\\]",
        r"modules[/\\]\w+[/\\]CMakeFiles[/\\]cuda_compile",
    ),
}
_EVERY_PROJECT = _WITHOUT_PROFILE | {name: module.LOG_SIGNS for name, module in MODULES.items()}
# A project comes before those that it bundles or links.
_FIRST = ("libtorch", "torch-extension", "paddle", "pytorch")
_PROJECT_SIGNS = {name: _EVERY_PROJECT[name] for name in (*_FIRST, *_EVERY_PROJECT)}
_SUMMARY_SIGNS = [
    *((line.project, (line.pattern,)) for line in FEATURE_LINES if line.project),
    *PROJECT_ROWS.items(),
]
_ALWAYS_CMAKE = ("pytorch", "paddle", "opencv", "libtorch")
_VERSION = r"(?P<version>\d{1,2}\.\d)"
_SIGNS = {
    "compiler": (rf"CUDA compiler identification is NVIDIA {_VERSION}", rf"Cuda compilation tools, release {_VERSION}"),
    "toolkit": (rf"CUDA detected: {_VERSION}", rf"Found CUDA(?:Toolkit)?: [^\n]*?version '{_VERSION}"),
    "toolkit path": (rf"/cuda-{_VERSION}/", rf"Toolkit[/\\]+CUDA[/\\]+v{_VERSION}"),
    "missing": (r"\(missing: (?P<names>(?:NCCL|CUDNN)_[\w\s]+)\)",),
    "package": (
        r"Failed building wheel for (?P<name>\w[\w.-]*)",
        r"Building (?P<kind>wheel|editable) for (?P<name>\w[\w.-]*) \(",
        r"Failed to build '?(?!installable)(?P<name>\w[\w.-]*)",
    ),
    "pip": (r"\bpip-(?:install|req-build|build-env|wheel)-\w",),
    "checkout": (r"\bpip-req-build-", r"Obtaining file:", r"^\s*Processing (?:[/.]|\w:\\)(?![^\n]*\.(?:whl|gz))"),
    "pip start": (r"(?:Processing|Collecting|Obtaining) .{0,600}?Preparing (?:editable )?metadata \(pyproject",),
    "isolation": (r"Installing build dependencies", r"Getting requirements to build", r"\bpip-build-env-"),
    "scikit-build": (r"scikit[-_]build", r"skbuild", r"llama[-_]cpp[-_]python"),
    "setup.py": (r"\bsetup\.py", r"Building wheel torch-"),
    "makefile": (r"\.build_release", r"^(?:NVCC|CXX) src/"),
    "cmake": (
        r"cmake",
        r"-- (?:Found|Could NOT|Configuring|Detecting|The \w+ compiler)",
        r"%\] (?:Building|Built|Linking)",
    ),
    "other tool": (
        r"make: \*\*\* \[(?:Makefile:\d+: )?\S+\.(?:o|so)\]",
        r"running build_ext",
        r"error: command '[^\n]*(?:nvcc|gcc|\+\+|cl\.exe)[^\n]*' failed",
        r"\bbazel-out/",
        r"configure: error: ",
        r"\bmeson\.build",
        r"^\S*\$ nvcc ",
    ),
    "step": (r"Performing (?P<step>\w+) step for '(?P<name>[^'\n]+)'",),
    "windows": (r"\b[c-h]:[/\\]+(?:Program|Users)", r"\.vcxproj", r"error (?:LNK|MSB|C)\d{4}"),
}
CONTEXT_PATTERNS = tuple(
    pattern for signs in (*_PROJECT_SIGNS.values(), *PROJECT_ROWS.values(), *_SIGNS.values()) for pattern in signs
)


class Pip(NamedTuple):
    package: str | None
    checkout: bool
    """It was built from a directory, not from an index."""
    scikit_build: bool
    no_isolation: bool
    """The log shows pip going straight to the build, as with --no-build-isolation."""


class Inner(NamedTuple):
    """A project that ExternalProject was configuring when the log ended."""

    name: str
    line: int
    found_outside: Mapping[str, str]
    """Where the outer project had found each feature."""


class Context(NamedTuple):
    project: str = "other"
    cuda: str | None = None
    """The toolkit's version, when the log shows just one."""
    pip: Pip | None = None
    setup_py: bool = False
    makefile: bool = False
    """Caffe's own Makefile built it, not CMake."""
    windows: bool = False
    missing: tuple[str, ...] = ()
    """The cache entries that a search for a GPU library names as not found."""
    profile: Profile | None = None
    """That of the log's build, when one is given."""
    has_build: bool = False
    cmake: bool | None = None
    """Whether CMake made the build; None where the log does not tell."""
    inner: Inner | None = None


def read_context(scan: Scan) -> Context:
    seen = {name: scan.matches(patterns) for name, patterns in _SIGNS.items()}
    versions = (_versions(seen[source]) for source in ("compiler", "toolkit", "toolkit path"))
    best = next(filter(None, versions), set[str]())
    # pip builds the dependencies first and stops at the package that fails.
    package = seen["package"][-1].values["name"] if seen["package"] else None
    driven_by_pip = package or seen["pip"]
    no_isolation = bool(seen["pip start"]) and not seen["isolation"]
    project = next((name for name, signs in (*_PROJECT_SIGNS.items(), *_SUMMARY_SIGNS) if scan.matches(signs)), "other")
    by_cmake = seen["cmake"] or seen["scikit-build"] or project in _ALWAYS_CMAKE
    by_another = seen["other tool"] or seen["makefile"] or project == "torch-extension"
    return Context(
        project=project,
        cmake=True if by_cmake else False if by_another else None,
        inner=_inner(seen["step"][-1], scan) if seen["step"] else None,
        cuda=best.pop() if len(best) == 1 else None,
        pip=Pip(package, bool(seen["checkout"]), bool(seen["scikit-build"]), no_isolation) if driven_by_pip else None,
        setup_py=bool(seen["setup.py"]),
        makefile=bool(seen["makefile"]),
        windows=bool(seen["windows"]),
        missing=tuple(name for hit in seen["missing"] for name in hit.values["names"].split()),
    )


def _inner(step: Hit, scan: Scan) -> Inner | None:
    if step.values["step"].lower() != "configure":
        return None
    before = ((feature, hit) for feature, _, hit in statements(scan) if hit.line < step.line)
    found = {feature: hit.values["path"] for feature, hit in before if "path" in hit.values}
    return Inner(step.values["name"], step.line, found)


def _versions(hits: list[Hit]) -> set[str]:
    return {hit.values["version"] for hit in hits}
