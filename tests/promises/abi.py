"""The public interface of libsleet as a release's programs depend on it.

abidiff compares functions, their symbols' versions and the types that they reach. It reads a
stand-in for the library: the public headers, with an empty body for each function, linked by the
library's own version script. That compiles in a moment, and opaque types stay opaque in it.

What abidiff does not see or lets pass is stored as constants: the value of each enumerator and
macro, and the offset of each member under its name.
"""

import re
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

# With these, the record has nothing of the machine that made it.
ABIDW = ["abidw", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-architecture",
         "--no-elf-needed", "--no-parameter-names", "--type-id-style", "hash"]


def run(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, check=True, text=True, stdout=subprocess.PIPE).stdout


def symbols(library: Path) -> set[str]:
    """Each with its version."""
    return set(re.findall(r"\bsleet_\S+", run("nm", "--dynamic", "--defined-only", library)))


class Interface:
    """That of the headers and the version script in one tree."""

    def __init__(self, tree: Path) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)
        self.tree = tree
        self.includes = "".join(f"#include <sleet/{header.name}>\n"
                                for header in sorted((tree / "include/sleet").glob("*.h")))
        self.text = self.compile("", "-E", "-P")
        self.library = self.folder / "libsleet.so"
        self._build_stand_in()
        self.description = run(*ABIDW, self.library)

    def close(self) -> None:
        self._scratch.cleanup()

    def compile(self, code: str, *flags: str | Path) -> str:
        (self.folder / "interface.c").write_text(self.includes + code)
        return run("gcc", "-w", "-I", self.tree / "include", "interface.c", *flags,
                   folder=self.folder)

    def _build_stand_in(self) -> None:
        self.compile("", "-fsyntax-only", "-aux-info", "prototypes")
        functions = re.findall(r"\*/ extern (.*\bsleet_\w+ \(.*);",
                               (self.folder / "prototypes").read_text())
        # No function of the library names the structs that a plug-in fills.
        functions += [f"void layout_of_{name}(struct {name} *)"
                      for name in re.findall(r"struct (sleet_\w+) \{", self.text)]
        (self.folder / "layouts.map").write_text("LAYOUTS { global: layout_of_*; };")
        self.compile("".join(f"{function} {{}}\n" for function in functions),
                     "-g", "-shared", "-fPIC", "-o", self.library,
                     f"-Wl,--version-script={self.tree}/src/libsleet.map",
                     "-Wl,--version-script=layouts.map")

    def _members(self) -> list[str]:
        types = ElementTree.fromstring(self.description)
        unions = {union.get("id"): union for union in types.iter("union-decl")}

        def names(holder: ElementTree.Element) -> list[str]:
            return [name for member in holder.iterfind("data-member/var-decl") for name in
                    ([member.attrib["name"]] if member.get("name")
                     else names(unions[member.get("type-id")]))]

        return [f"offsetof(struct {struct.get('name')}, {name})"
                for struct in types.iter("class-decl") for name in names(struct)
                if struct.attrib["name"].startswith("sleet_") and not name.startswith("reserved")]

    def constants(self) -> str:
        """Lines of the form `EXPRESSION == VALUE`."""
        macros = re.findall(r"#define (SLEET_\w+) +\S", self.compile("", "-E", "-dM"))
        enumerators = re.findall(r"\bSLEET_\w+", self.text)
        prints = "".join(f'printf("{name} == %lld\\n", (long long)({name}));\n'
                         for name in sorted({*macros, *enumerators, *self._members()}))
        self.compile(f"#include <stdio.h>\nint main(void) {{ {prints} }}", "-o", "constants")
        return run(self.folder / "constants")

    def record(self, release: Path) -> None:
        (release / "abi.xml").write_text(self.description)
        (release / "constants").write_text(self.constants())

    def _as_seen_by(self, release: Path) -> Path:
        """A struct that begins with its size may grow, so this cuts off what it has gained. One of
        abidiff's suppressions would hide every other change to that struct as well."""
        old_bits = {struct.get("name"): int(struct.get("size-in-bits", 0)) for struct in
                    ElementTree.parse(release / "abi.xml").iter("class-decl")
                    if struct.find("data-member[@layout-offset-in-bits='0']/*[@name='size']")
                    is not None}
        types = ElementTree.fromstring(self.description)
        for struct in types.iter("class-decl"):
            bits = old_bits.get(struct.get("name"), 0)
            for member in struct.findall("data-member"):
                if 0 < bits <= int(member.attrib["layout-offset-in-bits"]):
                    struct.remove(member)
                    struct.set("size-in-bits", str(bits))
        path = self.folder / "seen.xml"
        ElementTree.ElementTree(types).write(path)
        return path

    def breaks(self, release: Path) -> str:
        """What no longer is as that release promised; empty if all is."""
        report = subprocess.run(
            ["abidiff", "--no-added-syms", "--no-default-suppression", release / "abi.xml",
             self._as_seen_by(release)], text=True, capture_output=True)
        lost = set((release / "constants").read_text().splitlines())
        lost -= set(self.constants().splitlines())
        return ((report.stdout + report.stderr or "abidiff failed" if report.returncode else "")
                + "".join(f"no longer true: {line}\n" for line in sorted(lost)))
