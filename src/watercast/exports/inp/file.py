"""An input file's lines, as EPANET and SWMM read them.

Both know sections and keywords by their first letters, in any case. A semicolon begins a comment, a section
may appear more than once, and the last setting of an option counts. [END] ends EPANET's input.
"""

import re
from dataclasses import dataclass
from typing import Self

from watercast.core.errors import InputError
from watercast.io.log import printable
from watercast.io.sources.files import FileOrPath, read_file
from watercast.options.kinds import as_number

_MOST_WORDS = 40  # both programs ignore the rest of a line
_WORD = re.compile(r'"[^"]*"|[^ \t\r\n]+')


@dataclass(frozen=True)
class Line:
    """A line that holds data."""

    source: str
    index: int  # from 0
    words: tuple[str, ...]
    comment: str  # with its semicolon

    @property
    def id(self) -> str:
        """The first word, without any quotes."""
        return self.word(0)

    def word(self, at: int) -> str:
        """The word at a position, without any quotes; empty if the line is shorter."""
        return self.words[at].strip('"') if at < len(self.words) else ""

    def has(self, *keywords: str, at: int = 0) -> bool:
        """Whether the words from position `at` begin with these capitals."""
        words = self.words[at : at + len(keywords)]
        return len(words) == len(keywords) and all(map(str.startswith, map(str.upper, words), keywords))

    def positive_number(self, at: int) -> float:
        """The word at a position, as a number."""
        number = as_number(self.words[at])
        if not number > 0:
            raise self.error(f'"{self.words[at]}" is not a positive number. Write it like 1.25.')
        return number

    def error(self, problem: str) -> InputError:
        """An error that names this line."""
        return InputError(printable(problem), source=self.source, place=f"line {self.index + 1}")


@dataclass(frozen=True)
class InputFile:
    """A network's file. It has no declared encoding, so bytes that are not UTF-8 are carried as they are."""

    source: str
    texts: tuple[str, ...]  # each line, with its line break
    sections: tuple[tuple[str, range], ...]  # each header in capitals, and the lines under it
    end: int  # the line of [END], or the number of lines

    @classmethod
    def read(cls, source: FileOrPath) -> Self:
        """Find the sections. A byte-order mark is dropped, since EPANET cannot read past one."""
        file = read_file(source, "the network")
        text = file.content.decode("utf-8-sig", "surrogateescape")
        texts = tuple(re.findall(r"[^\n]*\n|[^\n]+", text))
        headers = {i: line.strip().upper() for i, line in enumerate(texts) if line.lstrip().startswith("[")}
        end = next((i for i, header in headers.items() if header.startswith("[END")), len(texts))
        starts = [i for i in headers if i < end]
        stops = [*starts[1:], end]
        sections = tuple((headers[i], range(i + 1, stop)) for i, stop in zip(starts, stops, strict=False))
        return cls(file.name, texts, sections, end)

    def spans(self, section: str) -> list[range]:
        """The lines under each appearance of a section, such as "DEMANDS"."""
        return [span for header, span in self.sections if header.startswith(f"[{section[:4]}")]

    def lines(self, section: str) -> list[Line]:
        """The data of a section."""
        found = []
        for index in (index for span in self.spans(section) for index in span):
            data, semicolon, comment = self.texts[index].rstrip("\r\n").partition(";")
            if words := tuple(_WORD.findall(data)[:_MOST_WORDS]):
                found.append(Line(self.source, index, words, semicolon + comment))
        return found

    def settings(self, section: str, *keywords: str) -> list[Line]:
        """The lines of a section that begin with these keywords, and go on to a value."""
        return [line for line in self.lines(section) if line.has(*keywords, "")]
