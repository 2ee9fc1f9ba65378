"""Imports the user's code as the project itself would."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader

from .problems import WORKER_FOLDER, Blocked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any

INSTALLED = (os.path.dirname(os.__file__) + os.sep, WORKER_FOLDER)
local_files: list[str] = []
project_folders: list[str] = []


def start(root: str, folder: str, paths: list[str]) -> None:
    project_folders.extend(dict.fromkeys([*paths, os.path.join(root, "src"), root, folder]))
    sys.path[:1] = [path for path in project_folders if os.path.exists(path)]
    cached_code = SourceFileLoader.get_code

    def current_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        # Bytecode is matched to its source by whole seconds, so it can miss a quick edit.
        path = loader.path
        if path.startswith(INSTALLED) or "site-packages" in path or "dist-packages" in path:
            return cached_code(loader, name)
        local_files.append(os.path.realpath(path))
        return compile(loader.get_data(path), path, "exec", dont_inherit=True)

    setattr(SourceFileLoader, "get_code", current_code)  # noqa: B010


def import_root(path: str) -> str:
    """The folder above the file's outermost package."""
    beside = folder = os.path.dirname(path)
    while os.path.exists(os.path.join(folder, "__init__.py")) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    # A package needs no __init__.py when it is under a folder that is already searched.
    searched = [known for known in sys.path if (folder + os.sep).startswith(known + os.sep)]
    nearest = max(searched, key=len, default=folder)
    if folder not in sys.path:
        sys.path.insert(len(project_folders), folder)
    # What is beside a file comes first, and so does its own package.
    if folder == beside or not leads_to(os.path.relpath(beside, folder).split(os.sep)[0], folder):
        sys.path[:] = dict.fromkeys([folder, *sys.path])
    is_nameable = all(part.isidentifier() for part in folder[len(nearest) :].split(os.sep)[1:])
    return nearest if is_nameable and (folder == beside or os.path.basename(folder) != "src") else folder


def import_file(path: str) -> ModuleType:
    if os.path.isdir(path):
        path = os.path.join(path, "__init__.py")
    root = import_root(path)
    parts = os.path.relpath(path, root).removesuffix(".py").removesuffix(os.sep + "__init__").split(os.sep)
    if "src" in parts[:-1]:
        below = parts.index("src") + 1
        root, parts = os.path.join(root, *parts[:below]), parts[below:]
        sys.path.insert(0, root)
    if not all(part.isidentifier() for part in parts) or not leads_to(parts[0], root):
        return import_alone(path)
    name = ".".join(parts)
    module = import_module(name)
    loaded = getattr(module, "__file__", None) or name
    if os.path.realpath(path) not in (*local_files, os.path.realpath(loaded)):
        raise Blocked(f"importing `{name}` gives {loaded}, which hides the bound file {path}")
    return module


def leads_to(name: str, root: str) -> bool:
    """Whether importing a top-level name gives the module or package in this folder."""
    if name in sys.modules:
        spec = getattr(sys.modules[name], "__spec__", None)
    else:
        spec = next(filter(None, (finder.find_spec(name, None) for finder in sys.meta_path)), None)
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return any(os.path.dirname(place) == root for place in places)


def import_alone(path: str) -> ModuleType:
    """Imports a file whose name is taken, or is not one that Python can import."""
    name = path.replace(".", "_")
    if name not in sys.modules:
        from importlib.util import module_from_spec

        loader = SourceFileLoader(name, path)
        module = sys.modules[name] = module_from_spec(ModuleSpec(name, loader, origin=path))
        module.__file__ = path
        try:
            loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def find(reference: dict[str, Any]) -> tuple[Any, Any]:
    """What a reference names, and the module or class that holds it."""
    owner: Any = None
    found: Any = import_file(reference["file"]) if reference["file"] else import_module(reference["module"])
    for name in reference["name"].split("."):
        if not hasattr(found, name):
            from difflib import get_close_matches

            advice = "".join(f"; did you mean `{near}`?" for near in get_close_matches(name, dir(found), 1))
            raise Blocked(f"{reference['module']} has no `{reference['name']}`{advice}")
        owner, found = found, getattr(found, name)
    if isinstance(found, property):
        found = found.fget
    if not callable(found):
        raise Blocked(f"`{reference['name']}` in {reference['module']} is not a function")
    return found, owner
