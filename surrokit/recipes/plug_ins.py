"""The code behind a name: found, kept and fingerprinted.

A plug-in file is read once. Workers run that copy, so they need no shared disk, and an edit during
a run cannot reach its rows.
"""

import ast
import hashlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from importlib import import_module
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

from surrokit.errors import InputError, unknown
from surrokit.guard import PLUGIN_PREFIX


@dataclass
class Sources:
    """Resolves `file.py:Name` and `module:Name`, and remembers the code that it took."""

    folder: Path = field(default_factory=Path.cwd)
    files: dict[str, "PluginFile"] = field(default_factory=dict)
    packages: set[str] = field(default_factory=set)
    edition: str = field(default_factory=lambda: uuid4().hex)  # Each runs its files afresh.

    def resolve(self, path: str, package: str | None = None) -> Any:
        """Return the object that `path` names. Its code is `package`, by default the outermost."""
        location, _, name = path.rpartition(":")
        if location.endswith(".py"):
            if location not in self.files:
                self.files[location] = PluginFile.read(self.folder / Path(location).expanduser())
            module = self.files[location].load(self.edition)
        else:
            module = import_module(location)
            self.packages.add(package or location.partition(".")[0])
        return reduce(_attribute, name.split("."), module)

    def digest(self) -> str:
        """Return a hash of every file and package resolved so far."""
        files = sorted(file.digest() for file in self.files.values())
        return fingerprint(files, code_digest(sorted(self.packages)))


@dataclass(frozen=True)
class PluginFile:
    """A Python file, with the modules and packages beside it that it imports."""

    path: Path
    text: bytes
    neighbours: dict[str, bytes]

    @classmethod
    def read(cls, path: Path) -> "PluginFile":
        """Read the file and, following its imports, its neighbours."""
        if not path.is_file():
            raise InputError(f"there is no file {path}")
        text = path.read_bytes()
        neighbours: dict[str, bytes] = {}
        names = _imported_names(text, path)
        while names:
            name = names.pop()
            for file in [*path.parent.glob(f"{name}.py"), *path.parent.glob(f"{name}/**/*.py")]:
                key = file.relative_to(path.parent).as_posix()
                if key not in neighbours and file != path:
                    neighbours[key] = file.read_bytes()
                    names |= _imported_names(neighbours[key], file)
        for package in {folder for key in neighbours for folder in Path(key).parents[:-1]}:
            neighbours.setdefault(f"{package.as_posix()}/__init__.py", b"")
        return cls(path, text, neighbours)

    def digest(self) -> str:
        """Return a hash of the code, whatever its folder, comments and layout."""
        texts = [self.text, *(self.neighbours[key] for key in sorted(self.neighbours))]
        return fingerprint([ast.dump(ast.parse(text)) for text in texts])

    def load(self, edition: str) -> ModuleType:
        """Run the file as a module, once for each edition in each process."""
        name = PLUGIN_PREFIX + fingerprint(self.path, edition)
        if name not in sys.modules:
            _IMPORTER.serve(name, self)
        return import_module(name)


class _Importer(MetaPathFinder, SourceLoader):  # type: ignore[misc]  # the stubs' bases clash
    """Imports from the kept copies. It is asked last, so it hides no installed package."""

    def __init__(self) -> None:
        self._paths: dict[str, str] = {}
        self._texts: dict[str, bytes] = {}

    def serve(self, name: str, file: PluginFile) -> None:
        modules = {name: (file.path, file.text)}
        for key, text in file.neighbours.items():
            module = key.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            modules[module] = (file.path.parent / key, text)
        for module, (path, text) in modules.items():
            self._paths[module], self._texts[str(path)] = str(path), text
            if getattr(sys.modules.get(module), "__loader__", None) is self:
                del sys.modules[module]  # An earlier edition, or another folder's namesake.
        if self not in sys.meta_path:
            sys.meta_path.append(self)

    def find_spec(self, fullname: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = spec_from_loader(fullname, self) if fullname in self._paths else None
        if spec and spec.submodule_search_locations:
            spec.submodule_search_locations = []  # Or its modules would be read from the disk.
        return spec

    def get_filename(self, fullname: str) -> str:
        return self._paths[fullname]

    def get_data(self, path: str) -> bytes:
        return self._texts[path]


_IMPORTER = _Importer()


def fingerprint(*parts: object) -> str:
    """Return 16 hex digits that change if the repr of any part does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def code_digest(modules: Iterable[str]) -> str:
    """Return a hash of the source of modules, or of whole packages."""
    digest = hashlib.sha256()
    for spec in filter(None, map(find_spec, modules)):
        folders = spec.submodule_search_locations or []
        files = sorted(file for folder in folders for file in Path(folder).rglob("*.py"))
        for file in files or [Path(spec.origin or "")]:
            if file.is_file():
                digest.update(file.read_bytes())
    return digest.hexdigest()


def _attribute(owner: Any, name: str) -> Any:
    if not hasattr(owner, name):
        public = (known for known in dir(owner) if not known.startswith("_"))
        raise unknown("name", name, getattr(owner, "__all__", public))
    return getattr(owner, name)


def _imported_names(text: bytes, path: Path) -> set[str]:
    modules = []
    for node in ast.walk(ast.parse(text, path)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.append(node.module)
    return {module.partition(".")[0] for module in modules}
