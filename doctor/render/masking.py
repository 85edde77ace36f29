"""Takes names and secrets out of a text that is to be posted."""

import re
from collections.abc import Mapping

from doctor.cmake.cache import is_boolean
from doctor.model.features import ALWAYS_REPORTED

_USER, _SECRET = "<user>", "<secret>"

_SLASH = r"(?:/|\\+)"
_NAME = r"[^\s/\\\"'`;:,=<>()\[\]|$]+(?<!\.)"
_PATH_START = r"(?:(?<![\w.~/\\-])|(?<=\W-[A-Za-z])|(?<=^-[A-Za-z])|(?<=-isystem)|(?<=file://))"
# A Windows name may have spaces, at which the report may have been wrapped.
_WINDOWS_NAME = rf"{_NAME}(?:\s+(?!-){_NAME}){{1,2}}(?=[/\\>])|{_NAME}"
_HOMES = (
    rf"{_PATH_START}(?:[A-Za-z]:|(?:/mnt|/cygdrive)?/[a-z]){_SLASH}(?i:users){_SLASH}({_WINDOWS_NAME})",
    rf"{_PATH_START}/(?:home|Users)/({_NAME})",
)
_USER_PLACES = (
    rf"/(?:home(?:s|dirs?)?\d*|[Uu]sers?\d*|people|run/media)/(?:[a-z]/|\d+/)?({_NAME})",
    rf"(?:/scratch\d*|{_PATH_START}/(?:u|media))/(?:[a-z]/|\d+/)?({_NAME})",
    r"(?<![\w./@-])(?!git@)([A-Za-z_][\w.-]*)@[A-Za-z][\w.-]*(?=:[~/]|:?\s*[$#%>]| \S+ ?[\]$#%]| MINGW)",
    r"\b(?:USER|USERNAME|LOGNAME)=([\w.-]+)",
    r"(?<![\w~])~([a-z][\w.-]*)/",
)
_NOBODY_IN_PARTICULAR = re.compile(
    r"root|admin|users?|home|nvidia|jetson|ubuntu|debian|centos|docker|runner|jenkins|ci|dev|test|build(?:er|s)?|work"
    r"|src|tmp|data|sdk|opt|lib|bin|local|include|gpu|cmake|conda|python|caffe|paddle|(?:py)?torch"
    + "".join(f"|{name}.*" for name in ALWAYS_REPORTED),
    re.IGNORECASE,
)
"""Accounts that are named like ordinary directories: outside a home, the word is not the user."""
_INSTALLED = re.compile(r"(?<![\w.~-])/(?:usr|lib|lib64|bin|etc|dev|proc|sys)/|(?:site|dist)-packages[/\\]")

_SECRET_WORD = r"(?:token|secret|passw(?:or)?d|passphrase|[_-](?:pass|pwd|pat|auth)|credentials?|"
_SECRET_WORD += r"(?:api|access|secret|private|license|auth)[_-]?key)"
_VALUE = r"""("[^"\n]+"|'[^'\n]+'|[^\s"'&]+)"""
_SECRETS = (
    r"://([^\s/\"']+)(?=@)",
    r"://([^\s/:\"']+:(?!\d+\b)[^\s@\"']+)(?=@|\.\.\.$)",
    r"://[^\s/]+/t/([\w-]{8,})",
    rf"{_SECRET_WORD}(?::[A-Z]+)?(?:=|\s=\s){_VALUE}",
    rf"(?<!\w)--?[\w-]{{0,40}}{_SECRET_WORD}\s+(?!-){_VALUE}",
    rf"(?:{_SECRET_WORD}[\"']|[_-]{_SECRET_WORD}|password|api[_-]?key):\s+{_VALUE}",
    r"[?&](?:[\w-]{0,40}(?:signature|sig)|key|auth|code)=([^\s\"'&]+)",
    r"(?:authorization:\s+(?:(?:basic|bearer|token)\s+)?|\bbearer\s+)([\w.~+/=-]{6,})",
    r"(?<!\S)(?:-u|--(?:proxy-)?user)[\s=]+[\"']?([^\s:]+:[^\s\"']+)",
    r"\b((?-i:(?:gh[pousr]_|github_pat_|glpat-|hf_(?=[A-Za-z0-9]{30})|pypi-Ag|xox[abp]-|sk-|nvapi-|AKIA|eyJ))[\w.-]{16,})",
)


def _with_group(found: re.Match[str], replacement: str) -> str:
    return found.string[found.start() : found.start(1)] + replacement + found.string[found.end(1) : found.end()]


def _mask_secrets(text: str) -> str:
    def hide(found: re.Match[str]) -> str:
        return found[0] if is_boolean(found[1]) or found[1] == "git" else _with_group(found, _SECRET)

    for pattern in _SECRETS:
        text = re.sub(pattern, hide, text, flags=re.IGNORECASE | re.MULTILINE)
    return text


def _mask_names(text: str, env: Mapping[str, str]) -> str:
    """Covers the owner of a cache from another machine too."""
    own_homes = [env.get(name, "").rstrip("/\\") for name in ("HOME", "USERPROFILE")]
    users = {env.get(name, "") for name in ("USER", "LOGNAME", "USERNAME")}
    users |= {re.split(r"[/\\]", home)[-1] for home in own_homes}

    def home(found: re.Match[str]) -> str:
        users.add(" ".join(found[1].split()))
        return "~"

    def place(found: re.Match[str]) -> str:
        users.add(found[1])
        return found[0] if _NOBODY_IN_PARTICULAR.fullmatch(found[1]) else _with_group(found, _USER)

    for path in filter(None, own_homes):
        spelt = _SLASH.join(map(re.escape, re.split(r"[/\\]", path)))
        text = re.sub(rf"{_PATH_START}{spelt}(?![\w-]|\.\w)", "~", text)
    for pattern in _HOMES:
        text = re.sub(pattern, home, text, flags=re.MULTILINE)
    for pattern in _USER_PLACES:
        text = re.sub(pattern, place, text, flags=re.MULTILINE)
    personal = sorted((user for user in users if user and not _NOBODY_IN_PARTICULAR.fullmatch(user)), key=len)
    if not personal:
        return text
    # Only inside paths and addresses, so that the prose stays as it is.
    names = "|".join(map(re.escape, reversed(personal)))
    name = re.compile(rf"(?<=[/\\_-])(?:{names})(?![A-Za-z0-9\]])|(?<![\w<])(?:{names})(?=[@/\\])", re.IGNORECASE)

    def in_path(found: re.Match[str]) -> str:
        path = found[0]
        end = installed.start() if (installed := _INSTALLED.search(path)) else len(path)
        return name.sub(_USER, path[:end]) + path[end:]

    return re.sub(r"[^\s;:=,\"']*[/\\@][^\s;:=,\"']*", in_path, text)


def mask(text: str, env: Mapping[str, str]) -> str:
    return _mask_names(_mask_secrets(text), env)
