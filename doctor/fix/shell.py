"""Commands as text that a shell reads back as the same words, and that is safe to show on a terminal."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from doctor.model.report import Fix, Shell, Step

POSIX = ("sh", "fish")
"""They set a variable for one command, and continue a line, alike."""


def _runs(word: str) -> list[tuple[bool, str]]:
    return [(printable, "".join(run)) for printable, run in groupby(word, str.isprintable)]


def _quote_sh(word: str) -> str:
    if re.fullmatch(r"[\w@%+:,./-][\w@%+=:,./-]*", word, re.ASCII):
        return word
    parts = []
    for printable, run in _runs(word):
        if printable:
            parts.append("'" + run.replace("'", "'\\''") + "'")
            continue
        # $'...' is not in every sh, and $(...) drops a final newline.
        for character in run:
            octal = "".join(f"\\{byte:03o}" for byte in os.fsencode(character))
            parts.append("'\n'" if character == "\n" else f"\"$(printf '{octal}')\"")
    return "".join(parts) or "''"


def _quote_fish(word: str) -> str:
    if re.fullmatch(r"[\w@+:,./-][\w@%+=:,./-]*", word, re.ASCII):
        return word
    parts = (
        "'" + re.sub(r"['\\]", r"\\\g<0>", run) + "'"
        if printable
        else "".join(f"\\X{byte:02x}" for byte in os.fsencode(run))
        for printable, run in _runs(word)
    )
    return "".join(parts) or "''"


def _quote_powershell(word: str, always: bool = False) -> str:
    # PowerShell splits a bare -Dname=value at a dot or a colon.
    if not always and re.fullmatch(r"-[\w=]+|[A-Za-z][\w:./\\-]*", word, re.ASCII):
        return word
    if word.isprintable() and not re.search('[$`"\u201c-\u201e]', word):
        return f'"{word}"'  # cmd reads this form too.
    parts = [
        "'" + re.sub("(['\u2018-\u201b])", r"\1\1", run) + "'"
        if printable
        else "+".join(f"[char]::ConvertFromUtf32({ord(character)})" for character in run)
        for printable, run in _runs(word)
    ]
    return parts[0] if word.isprintable() else "(''+" + "+".join(parts) + ")"


def _escape_cmd(text: str) -> str:
    # cmd has no way to write a control character.
    return re.sub(r'([()%!^"<>&|])', r"^\1", "".join(run if ok else "?" for ok, run in _runs(text)))


def _quote_cmd(word: str) -> str:
    if re.fullmatch(r"[\w=:./\\+-]+", word, re.ASCII):
        return word
    quoted = '"' + re.sub(r'(\\*)("|\Z)', lambda end: end[1] * 2 + ('\\"' if end[2] else ""), word) + '"'
    # Quotes do not stop %name%, and an inner quote would end them.
    return _escape_cmd(quoted) if re.search('[%!"]', word) or not word.isprintable() else quoted


_QUOTERS: dict[Shell, Callable[[str], str]] = {
    "sh": _quote_sh,
    "fish": _quote_fish,
    "powershell": _quote_powershell,
    "cmd": _quote_cmd,
}


def quote(word: str, shell: Shell = "sh") -> str:
    return _QUOTERS[shell](word)


def join(words: Sequence[str], shell: Shell = "sh") -> str:
    return " ".join(quote(word, shell) for word in words)


def _words(argv: Sequence[str], env: Mapping[str, str], shell: Shell) -> list[str]:
    words = [quote(word, shell) for word in argv]
    if shell == "powershell":
        call = [] if words[0] == argv[0] else ["&"]
        return [f"$env:{name}={_quote_powershell(value, always=True)};" for name, value in env.items()] + call + words
    if shell == "cmd":
        return [f"set {name}={_escape_cmd(value)}&&" for name, value in env.items()] + words
    if "=" in words[0] and words[0] == argv[0]:
        words[0] = f"'{argv[0]}'"
    return [f"{name}={quote(value, shell)}" for name, value in env.items()] + words


def command_line(argv: Sequence[str], env: Mapping[str, str], shell: Shell = "sh") -> str:
    return " ".join(_words(argv, env, shell))


def continued(words: Sequence[str], width: int, indent: str) -> list[str]:
    """Quoted words over as many lines as they need, each but the last ending in sh's backslash."""
    lines: list[str] = []
    remaining = iter(words)
    for word in remaining:
        group = f"{word} {next(remaining, '')}".rstrip() if word in ("-S", "-B") else word
        if lines and len(lines[-1]) + len(group) < width - 2:
            lines[-1] += " " + group
        else:
            lines.append(indent + group if lines else group)
    return [line + " \\" for line in lines[:-1]] + lines[-1:]


def command_lines(argv: Sequence[str], env: Mapping[str, str], shell: Shell = "sh", width: int = 78) -> list[str]:
    """The command over several lines for sh. The two Windows shells continue lines differently, so they get one."""
    return continued(_words(argv, env, shell), width, "  ") if shell in POSIX else [command_line(argv, env, shell)]


def exports_line(exports: Mapping[str, str | None], shell: Shell = "sh") -> str:
    """It ends so that a command can follow it."""
    if shell not in POSIX:  # There an assignment lasts, and an empty one unsets.
        return " ".join(_words(["x"], {name: value or "" for name, value in exports.items()}, shell)[:-1])
    assigned = [f"{name}={quote(value, shell)}" for name, value in exports.items() if value is not None]
    unset = [name for name, value in exports.items() if value is None]
    return " ".join(
        " ".join((verb, *words)) + ";"
        for verb, words in (("export", assigned), ("unset" if shell == "sh" else "set -e", unset))
        if words
    )


def runnable(fix: Fix) -> tuple[str, ...]:
    """One program with its arguments that does all of a fix, given the variables that it sets."""
    unset = [f"--unset={name}" for name, value in fix.exports.items() if value is None]
    argv = (*((fix.as_cmake.argv[0], "-E", "env", *unset) if unset else ()), *fix.argv)
    if fix.removes and os.name == "nt":
        return ("cmd", "/c", "del", os.path.normpath(fix.removes), "&&", *argv)
    return ("sh", "-c", 'rm -f "$0" && exec "$@"', fix.removes, *argv) if fix.removes else argv


def removal(fix: Fix, shell: Shell = "sh") -> str:
    """It ends so that a command can follow it."""
    if not fix.removes:
        return ""
    return (
        join(("cmake", "-E", "remove", fix.removes), shell) + (" &&" if shell == "cmd" else ";")
        if shell not in POSIX
        else f"rm -f {quote(fix.removes, shell)} &&"
    )


def _configure(fix: Fix, shell: Shell) -> str:
    return f"{removal(fix, shell)} {command_line(fix.argv, fix.env, shell)}".lstrip()


def fix_line(fix: Fix, shell: Shell = "sh") -> str:
    return f"{exports_line(fix.exports, shell)} {_configure(fix, shell)}".lstrip()


def fix_steps(fix: Fix | None, shell: Shell = "sh") -> list[Step]:
    if fix is None:
        return []
    why = "these must stay so in the shell that configures and builds"
    exports = [Step("environment", exports_line(fix.exports, shell).rstrip(";&"), why)] if fix.exports else []
    return [*exports, Step("configure", _configure(fix, shell), "it configures the build")]
