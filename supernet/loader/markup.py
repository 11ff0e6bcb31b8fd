"""XML as a stream of elements with their lines. Entities and deep nesting are refused."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.parsers import expat

from supernet.loader import limits
from supernet.loader.files import File
from supernet.model.errors import InputError


@dataclass(slots=True)
class Element:
    """An element without its namespace. `children` lacks those that were handed over on their own."""

    tag: str
    attributes: dict[str, str]
    line: int
    parent: "Element | None"
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def within(self, tag: str) -> Iterator["Element"]:
        """The elements of that tag inside it, at any depth."""
        for child in self.children:
            if child.tag == tag:
                yield child
            yield from child.within(tag)

    def inherited(self, attribute: str) -> str | None:
        """The attribute of the nearest element around it that has one."""
        parent = self.parent
        return parent.attributes.get(attribute, parent.inherited(attribute)) if parent else None


class Parser:
    """Is fed bytes, and hands each finished element with one of the `tags` to `found`."""

    def __init__(self, name: str, tags: set[str], found: Callable[[Element], None]) -> None:
        self._name, self._tags, self._found = name, tags, found
        self._open: list[Element] = []
        self._wanted = self._fed = 0
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._text
        self._expat.EntityDeclHandler = self._entity

    def feed(self, data: bytes | bytearray, last: bool = False) -> None:
        try:
            for start in range(0, len(data), limits.MIB):
                piece = data[start : start + limits.MIB]
                self._expat.Parse(piece)
                self._fed += len(piece)
                # Expat's count has 32 bits on Windows, and it may wait for twice a tag's bytes.
                if (self._fed - self._expat.CurrentByteIndex) % 2**32 > 2 * limits.LINE:
                    raise self._refusal(f"a tag is longer than {limits.LINE:,} bytes, which is the limit")
            if last:
                self._expat.Parse(b"", True)
        except expat.ExpatError as error:
            raise self._refusal(f"this is not well-formed XML: {expat.ErrorString(error.code)}") from None
        except InputError:
            raise
        except (LookupError, ValueError) as error:
            raise self._refusal(f"its encoding cannot be read ({error}); save it as UTF-8") from None

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) == limits.DEPTH:
            raise self._refusal(f"elements are nested more than {limits.DEPTH} deep, which is the limit")
        parent = self._open[-1] if self._open else None
        self._open.append(Element(tag.rpartition(":")[2], attributes, self._expat.CurrentLineNumber, parent))
        self._wanted += self._open[-1].tag in self._tags

    def _end(self, _: str) -> None:
        element = self._open.pop()
        if element.tag in self._tags:
            self._wanted -= 1
            self._found(element)
        elif self._wanted:
            self._open[-1].children.append(element)

    def _text(self, text: str) -> None:
        if self._wanted:
            self._open[-1].pieces.append(text)

    def _entity(self, *_: Any) -> None:
        raise self._refusal("it declares an XML entity, and those are refused; write the text out")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self._name} line {self._expat.CurrentLineNumber:,}: {cause}.")


def elements(file: File, tags: set[str]) -> Iterator[Element]:
    """The file's elements with these tags, as each one ends."""
    found: list[Element] = []
    parser = Parser(file.name, tags, found.append)
    with file.open() as stream:
        while data := stream.read(limits.MIB):
            parser.feed(data)
            yield from found
            found.clear()
    parser.feed(b"", last=True)
    yield from found
