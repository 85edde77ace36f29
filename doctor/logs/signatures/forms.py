"""The ways in which different tools say the same thing. Each takes an expression for the name."""

CMAKE_ERROR = r"CMake Error at [^\n]*?\(\w+\):\s*"
OPTIONAL_LOAD = (
    r"dso_loader|Could not load dynamic library|Failed to load image|NCCL INFO|Warning: (?!lib)|paging "
    r"file|WinError 193"
)
"""Frameworks try libraries that they can do without, and say so in the loader's words. So does a lack of memory."""
A_BUILD = r"make\b|ninja|nvcc|compil|building|linking|\+\+|gcc|\bld\b|LLVM|\.o\b|(?-i:FAILED: )|setup\.py|\bpip\b"
CUDA_LIBRARIES = (
    r"cudart|cudadevrt|cublas(?:Lt)?|curand|cufftw?|cusparse(?:Lt)?|cusolver|npp[a-z]{0,5}|nvrtc(?:-builtins)?"
    r"|cupti|nvjpeg|nvJitLink|cufile|culibos"
)


def missing_header(name: str) -> tuple[str, ...]:
    header = rf"(?P<name>{name})"
    return (
        rf"(?:error|fatale?|Fehler|\d)\s?: {header}\s?: (?:No such file|Datei|Aucun|No existe|Arquivo|File o)",
        rf"(?:error: |^\W{{0,4}})'{header}' file not found",
        # MSBuild translates the start of the sentence, or wraps it in the middle of a word.
        rf"error C1083: .{{0,60}}?'{header}'",
        rf"Cannot open include file: '{header}'",
        rf"'{header}': No such file or dir(?!ectory: )",
        rf"fatal error: {header}$",
        rf"error: include file '{header}' not found",
        rf"^\W{{0,4}}{header}: No such file or directory$",
        rf"(?:cannot|could not) open source file '{header}\\?(?:'|$)",
    )


def undeclared(name: str) -> tuple[str, ...]:
    symbol = rf"'(?:::)?(?P<name>{name})'"
    return (
        rf"{symbol} (?:was not|has not been) declared",
        rf"{symbol} does not name a type",
        rf"{symbol}:? undeclared",
        rf"{symbol}: identifier not found",
        rf"identifier {symbol} is undefined",
        rf"undeclared (?:identifier|function) {symbol}",
        rf"error: implicit declaration of function {symbol}",
        rf"unknown type name {symbol}",
        rf"no arguments to {symbol} that depend on",
    )


def unresolved(name: str) -> tuple[str, ...]:
    return (*unlinked(name), rf"Symbol not found(?::| in flat namespace) '?_(?P<name>{name})")


def unlinked(name: str) -> tuple[str, ...]:
    """`unresolved` without the words of the macOS loader."""
    symbol = rf"(?P<name>{name})"
    return (
        r"undefined reference to (?:symbol )?'?(?:(?:void|bool|int|float|double) |std::\w+<[^\n(]*> "
        rf"(?=\w+::))?{symbol}",
        rf"undefined symbol:? '?{symbol}",
        rf"unresolved external symbol '?(?:__imp_)?{symbol}",
        rf"unresolved external symbol '(?:__declspec\(dllimport\))?[^\n(]*?__cdecl {symbol}",
        rf"'_?{symbol}(?:[(<][^\n']{{0,900}})?', referenced from",
    )


def unlinkable(name: str) -> tuple[str, ...]:
    library = rf"(?P<name>{name})(?![\w-])"
    return (
        rf"cannot find -l{library}",
        rf"library not found for -l{library}",
        rf"unable to find library -l{library}",
        rf"ld: library '{library}' not found",
        rf"cannot open (?:input )?file '{library}\.lib",
        rf"error LNK1(?:104|181)\s?: [^\n']*'{library}\.lib",
        rf"tcc: error: library '{library}' not found",
    )


def unloadable(name: str) -> tuple[str, ...]:
    library = rf"(?P<name>lib(?:{name})\.so(?:\.\d+){{0,3}})"
    return (
        rf"{library}: cannot open shared object",
        rf"{library} => not found",
        rf"Error: (?:Failed to|Could not|Unable to|Cannot) (?:load|open|find|dlopen) (?:library )?'?{library}",
        rf"Error: {library}[\d.*\[\]-]* not found",
        rf"Library {library} is not found",
        rf"Library not loaded: @rpath/(?P<name>lib(?:{name})[\d.]*dylib)",
    )


def missing_dll(name: str) -> tuple[str, ...]:
    """For NVIDIA's libraries, which Windows knows as cudart64_12.dll and so on."""
    return (
        rf"(?:Could not find|Error loading) (?:module )?'(?:[^\n']*[/\\])?(?P<name>(?:{name})64_\w+\.dll)",
        rf"\b(?P<name>(?:{name})64_\w+\.dll)'? (?:was not found|is missing)",
        rf"Could not (?:locate|load library) (?P<name>(?:{name})64_\d+\.dll)",
        rf"Library (?P<name>(?:{name})64_\d+\.dll) is not found",
    )


def cuda_error(*codes: int) -> tuple[str, ...]:
    """The runtime's error numbers without their text. CUDA 10.1 renumbered many, so give only unambiguous ones."""
    code = "|".join(map(str, codes))
    return (
        rf"CUDA initialization failure with error:? (?:{code})\b",
        rf"== cudaSuccess \((?:{code}) vs",
        rf"CUDA (?:runtime )?(?:error|failure):?\s?\(?(?:{code})\b(?![.:]\d)",
    )


def not_found(name: str) -> tuple[str, ...]:
    """A build script that gives up, in its own words. `name` brings its own group, if it needs one."""
    stops = rf"(?:{CMAKE_ERROR}|configure(?:: error| failed): |Configuration Error: )"
    return (
        rf"{stops}(?:Could\s?n[o']t|Can\s?n?[o']t|Failed to|Unable to|Did not) (?:find|locate) (?:the |any )?{name}",
        rf"{stops}(?:The )?{name}(?: (?:librar|header|toolkit|compiler|package|file)\w*){{0,2}}(?: is| was| were)? "
        r"(?:not|cannot be|could not be) found",
    )


def no_member(scope: str, name: str = r"\w+") -> tuple[str, ...]:
    owner, member = rf"'(?:class |struct )?(?P<scope>{scope})'", rf"'(?P<name>{name})'"
    return (
        rf"{member}:? is not a member of {owner}",
        rf"{owner}(?: \{{aka [^}}]*\}})? has no member (?:named |class )?{member}",
        rf"no (?:member|type) named {member} in (?:namespace )?{owner}",
        rf"{member} in namespace {owner} does not name a",
    )


def refusal(subject: str) -> tuple[str, ...]:
    """An #error, or a build script's own error, whose first line has the subject and turns something down."""
    turns_down = r"(?=[^\n]*(?:requir|need|must|support|only|too old|at least|minimum|unknown|invalid|\bno\b))"
    return (
        rf"error(?: C1189)?\s?: #error{turns_down}[^\n]*?{subject}",
        rf"CMake Error at [^\n]*?\(message\):\s*{turns_down}[^\n]*?{subject}",
    )
