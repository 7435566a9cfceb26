"""What a user lists in a study or gives to `select`, with its label."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from surrokit.errors import InputError


@dataclass(frozen=True)
class Entry:
    """A function, surrogate or method as a user gave it: a name or an object to `use`."""

    label: str
    use: Any
    parameters: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, item: Any, label: str | None = None) -> "Entry":
        """Take a name, an object, or a dict of `use`, `label` and parameters."""
        parameters = dict(item) if isinstance(item, dict) else {"use": item}
        if "use" not in parameters or isinstance(parameters["use"], int | float | list):
            raise InputError(f'an entry must be a name or a table {{use = "name"}}, not {item!r}')
        use = usual = parameters.pop("use")
        if not isinstance(use, str):
            own = getattr(use, "__name__", None) or (callable(use) and getattr(use, "name", None))
            usual = own or type(use).__name__
        elif use == "table" and "path" in parameters:
            usual = Path(str(parameters["path"])).stem
        label = parameters.pop("label", label or usual)
        if not (isinstance(label, str) and label.strip() and label.isprintable()):
            raise InputError(f"a label must be one line of text, not {label!r}")
        return cls(label, use, parameters)


def entries_of(given: Mapping[str, Any] | Iterable[Any]) -> list[Entry]:
    """Label names and objects: by their keys, or else by name or class, numbered if that recurs."""
    if isinstance(given, Mapping):
        return [Entry.of(item, str(label)) for label, item in given.items()]
    entries = [Entry.of(item) for item in given]
    labels = [entry.label for entry in entries]
    return [
        Entry(f"{each.label}-{number}", each.use, each.parameters)
        if not isinstance(each.use, str) and labels.count(each.label) > 1
        else each
        for number, each in enumerate(entries, start=1)
    ]
