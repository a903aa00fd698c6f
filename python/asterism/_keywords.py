"""An operation's keywords, made from its table of options."""

import difflib
import inspect
import keyword as reserved
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from . import _values
from ._errors import InputError
from .lib import _core

Members = dict[str, Any]
# It is given a keyword's value and name, and returns the members that this sets.
Setter = Callable[[Any, str], Members]
Documented = TypeVar("Documented", bound=Callable[..., Any])


@dataclass(frozen=True)
class Keyword:
    name: str
    annotation: str
    help: str
    setter: Setter


@dataclass(frozen=True)
class Spelling:
    """How a member's keyword is written, where that is not simply as its type."""

    annotation: str
    setter: Setter
    help: str = ""


def name_for(flags: str) -> str:
    name = flags.split(",")[-1].lstrip("-").replace("-", "_")
    return name + "_" if reserved.iskeyword(name) else name


def keyword_for(row: Mapping[str, Any]) -> Keyword:
    annotation, member, alone = row["type"], row["member"], row["alone"]
    convert = _values.CONVERTERS[annotation]
    if row["words"]:
        annotation = "Literal[{}]".format(", ".join(f'"{word}"' for word in row["words"]))
        convert = _values.word_of(row["words"])

    def setter(value: Any, name: str) -> Members:
        if alone and isinstance(_values.scalar(value), bool):
            return {member: (int if row["type"] == "int" else float)(alone)} if value else {}
        value = convert(value, name)
        if row["type"] == "bool" and not row["words"]:
            return {member: not row["is_negated"]} if value else {}
        return {member: value}

    text = row["help"].replace(" if it stands alone", " if True")
    text += f". Range: {row['range']}" if row["range"] and text else ""
    return Keyword(name_for(row["flags"]), annotation + " | bool" * bool(alone), text, setter)


class Keywords:
    """Those of one operation. `phrases` has their names for the marks in the library's messages."""

    def __init__(
        self,
        tables: Iterable[str],
        *,
        spellings: Mapping[str, Spelling | None],
        more: Iterable[Keyword] = (),
        phrases: Mapping[str, str],
    ) -> None:
        """A member whose spelling is None gets no keyword."""
        self.by_name: dict[str, Keyword] = {}
        self.phrases = {"into": "`out`", **phrases}
        for row in (row for table in tables for row in _core.tables[table] if row["flags"]):
            own = keyword_for(row)
            mark = row["member"] + " = false" * row["is_negated"]
            self.phrases.setdefault(mark, f"`{own.name}`")
            if spelling := spellings.get(row["member"]):
                text = spelling.help or own.help
                own = replace(
                    own, annotation=spelling.annotation, setter=spelling.setter, help=text
                )
            if own.help and (spelling or row["member"] not in spellings):
                self.by_name[own.name] = own
        self.by_name.update((own.name, own) for own in more)

    def members_for(self, values: Mapping[str, Any]) -> Members:
        """None stands for a keyword that is left out."""
        members: Members = {}
        setters: dict[str, str] = {}
        for name, value in values.items():
            if name not in self.by_name:
                close = [own for own in self.by_name if name.startswith(own + "_")]
                close += difflib.get_close_matches(name, self.by_name, 1, cutoff=0.75)
                hint = f"; did you mean `{close[0]}`?" if close else ""
                raise TypeError(f"there is no keyword `{name}`{hint}")
            own = {} if value is None else self.by_name[name].setter(value, name)
            for member, its_value in own.items():
                if setters.setdefault(member, name) != name and members[member] != its_value:
                    raise InputError(f"`{setters[member]}` and `{name}` contradict each other")
            members.update(own)
        return members

    def help_of(self, own: Keyword) -> str:
        return _core.rename_options(own.help, self.phrases.get)

    def document(self, target: Documented) -> Documented:
        """Puts the keywords in the place of `**options`, in its docstring and its signature."""
        signature = inspect.signature(target)
        parameters = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        lines = [inspect.cleandoc(target.__doc__ or "")]
        for own in self.by_name.values():
            if own.name in signature.parameters:
                continue
            kind = inspect.Parameter.KEYWORD_ONLY
            parameters.append(inspect.Parameter(own.name, kind, default=None))
            lines.append(f"{own.name} : {own.annotation}")
            lines.append(textwrap.indent(self.help_of(own), "    "))
        target.__doc__ = "\n".join(lines)
        target.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        return target
