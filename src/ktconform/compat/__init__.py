"""Keeps the names of earlier releases working, from the table in `names.py`."""

import functools
import importlib
import inspect
import sys
from collections.abc import Callable, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from ktconform.compat.names import OLD_KEYWORDS, OLD_NAMES, WITH_OLD_KEYWORDS

_PACKAGE = "ktconform."
_replaced: dict[tuple[ModuleType, str], Any] = {}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


def _locate(module: str, name: str) -> tuple[ModuleType, str]:
    """The module that has a name of an old module today, and what it calls it."""
    target = OLD_NAMES.get(f"{module}:{name}") or f"{OLD_NAMES.get(module, module)}:{name}"
    return importlib.import_module(_PACKAGE + target.partition(":")[0]), target.partition(":")[2]


class _WithOldNames(ModuleType):
    """A module that is gone, or has lost some names. Reading and setting one of them go to where it is now."""

    def _find(self, name: str) -> tuple[ModuleType, str] | None:
        own = self.__name__.removeprefix(_PACKAGE)
        is_gone = own in OLD_NAMES and not name.startswith("__") and f"{own}.{name}" not in OLD_NAMES
        return _locate(own, name) if is_gone or f"{own}:{name}" in OLD_NAMES else None

    def __getattr__(self, name: str) -> Any:
        if not (found := self._find(name)):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return getattr(*found)

    def __setattr__(self, name: str, value: Any) -> None:
        if found := self._find(name):
            _replaced.setdefault(found, getattr(*found, None))
            setattr(*found, value)
        else:
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        """Undoes a replacement, as a test's patch does when it ends."""
        if (found := self._find(name)) and found in _replaced:
            setattr(*found, _replaced.pop(found))
        else:
            super().__delattr__(name)


class _MovedLoader(Loader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _WithOldNames(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        _accept_old_keywords(importlib.import_module(_PACKAGE + OLD_NAMES[module.__name__.removeprefix(_PACKAGE)]))


class _AmendingLoader(SourceFileLoader):
    """Loads a module that still exists, and adds the names that it and its classes had."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        module.__class__ = _WithOldNames
        if module.__name__.removeprefix(_PACKAGE) in WITH_OLD_KEYWORDS:
            _accept_old_keywords(module)
        for old, new in OLD_NAMES.items():
            path, _, member = old.partition(":")
            if _PACKAGE + path == module.__name__ and "." in member:
                owner, _, name = member.partition(".")
                setattr(getattr(module, owner), name, _member(new))


def _member(new: str) -> property:
    """A member under its old name: another member, or a function that takes the instance."""
    if ":" in new:
        return property(lambda self: functools.partial(getattr(*_locate(*new.split(":"))), self))
    return property(lambda self: getattr(self, new), lambda self, value: setattr(self, new, value))


class _Finder(MetaPathFinder):
    def find_spec(self, fullname: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        name = fullname.removeprefix(_PACKAGE)
        if name == fullname:
            return None
        if name in OLD_NAMES:
            return ModuleSpec(fullname, _MovedLoader(), is_package=any(old.startswith(f"{name}.") for old in OLD_NAMES))
        is_amended = name in WITH_OLD_KEYWORDS or any(old.startswith(f"{name}:") for old in OLD_NAMES)
        if is_amended and (spec := PathFinder.find_spec(fullname, path)):
            spec.loader = _AmendingLoader(fullname, str(spec.origin))
            return spec
        return None


@functools.cache
def _accept_old_keywords(module: ModuleType) -> None:
    """Lets the functions and methods of a module take their parameters by the old names too."""
    classes = [each for each in vars(module).values() if inspect.isclass(each) and each.__module__ == module.__name__]
    for owner in (module, *classes):
        for name, function in list(vars(owner).items()):
            if inspect.isfunction(function) and function.__module__ == module.__name__:
                parameters = inspect.signature(function).parameters
                pairs = [(old, new) for old, new in OLD_KEYWORDS if new in parameters and old not in parameters]
                if pairs:
                    setattr(owner, name, _renaming(function, dict(pairs)))


def _renaming(function: Callable[..., Any], renamed: dict[str, str]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **{renamed.get(name, name): value for name, value in keywords.items()})

    return call
