"""Changes to an input file that leave the rest of it byte for byte."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from watercast.exports.inp.file import InputFile, Line


@dataclass
class Edits:
    """Changes to a file, which `text` applies."""

    file: InputFile
    _replaced: dict[int, list[str]] = field(default_factory=dict)
    _added: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _earliest: dict[str, int] = field(default_factory=dict)  # by section: the line that additions must follow

    def replace(self, lines: Sequence[Line], texts: Iterable[str] = ()) -> None:
        """Remove `lines`, and put `texts` where the first was."""
        self._replaced |= {line.index: [] for line in lines}
        if lines:
            self._replaced[lines[0].index] = list(texts)

    def reword(self, line: Line, words: Iterable[str]) -> None:
        """Give a line other words, and keep its comment."""
        self.replace([line], [" ".join([*words, line.comment]).rstrip(" ")])

    def switch_off(self, line: Line) -> None:
        """Turn a line into a comment."""
        self.reword(line, [";", *line.words])

    def add(self, section: str, texts: Iterable[str], after: str = "") -> None:
        """Add lines to the end of a section. With `after`, they also follow every line of that section."""
        if after:
            self._earliest[section] = self.file.spans(after)[-1].stop
        self._added[section] += texts

    def text(self) -> str:
        """The changed file. New lines end as the file's first line does."""
        file = self.file
        newline = "\r\n" if file.texts[0].endswith("\r\n") else "\n"
        inserted = self._insertions()
        parts: list[str] = []
        for index, text in enumerate([*file.texts, ""]):
            parts += [new + newline for new in inserted.get(index, ())]
            if index in self._replaced:
                parts += [new + newline for new in self._replaced[index]]
            else:
                unfinished = text and index < file.end and not text.endswith("\n")
                parts.append(text + newline if unfinished else text)
        return "".join(parts)

    def _insertions(self) -> dict[int, list[str]]:
        """The added lines, by the index of the line that they go before."""
        file = self.file
        inserted: dict[int, list[str]] = defaultdict(list)
        new_sections: list[str] = []
        for section, texts in self._added.items():
            spans = [span for span in file.spans(section) if span.start > self._earliest.get(section, 0)]
            if spans:
                filled = [index for index in spans[-1] if file.texts[index].strip()]
                inserted[filled[-1] + 1 if filled else spans[-1].start] += texts
            elif texts:
                new_sections += [f"[{section}]", *texts, ""]
        inserted[file.end] += new_sections
        return inserted
