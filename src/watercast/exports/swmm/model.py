"""What a user's SWMM model says about its units, its nodes and the water that enters them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from watercast.core.errors import InputError, mention, suggestion
from watercast.exports.inp.file import InputFile, Line
from watercast.exports.inp.names import find_id
from watercast.io.sources.files import FileOrPath

FLOW_UNITS = ("CFS", "GPM", "MGD", "CMS", "LPS", "MLD")
_DEFAULT_UNITS = "CFS"  # where a file is silent
_NODE_SECTIONS = ("JUNCTIONS", "OUTFALLS", "DIVIDERS", "STORAGE")
_LINK_SECTIONS = ("CONDUITS", "PUMPS", "ORIFICES", "WEIRS", "OUTLETS")
# The sections that bring water to a node, and the position of that node among the words of their lines.
_NODE_POSITIONS = {"DWF": 0, "INFLOWS": 0, "RDII": 0, "SUBCATCHMENTS": 2, "GROUNDWATER": 2, "LID_USAGE": 9}
_WITH_POLLUTANTS = ("DWF", "INFLOWS")  # whose second word is FLOW, or else a pollutant


@dataclass(frozen=True)
class Source:
    """A line that brings water to a node."""

    section: str
    line: Line
    at: int  # the position of the node among the line's words


@dataclass(frozen=True)
class SwmmModel:
    """A model's file. SWMM ignores the letter case of IDs, so nodes are spelled here as they are defined."""

    file: InputFile
    units: str

    @classmethod
    def read(cls, source: FileOrPath) -> Self:
        """Read a SWMM input file."""
        file = InputFile.read(source)
        if file.lines("PIPES"):
            remedy = f"Give it to {mention('network')}."
            raise InputError("it has [PIPES], so it is a network for EPANET.", remedy, source=file.source)
        if not any(map(file.lines, _NODE_SECTIONS)):
            remedy = "Give the .inp file that SWMM saves."
            raise InputError("it has no nodes that SWMM could read.", remedy, source=file.source)
        return cls(file, _flow_units(file))

    @cached_property
    def nodes(self) -> dict[str, str]:
        """The ID of each node, by that ID in capitals."""
        return {line.id.upper(): line.id for section in _NODE_SECTIONS for line in self.file.lines(section)}

    def node(self, name: str) -> str:
        """The ID of the node that a user calls `name`."""
        return find_id(name, self.nodes.values(), f"the list of nodes in {self.file.source}", "node")

    @cached_property
    def sources(self) -> dict[str, list[Source]]:
        """What brings water to each node that has any, other than through a link."""
        found = defaultdict(list)
        for section, at in _NODE_POSITIONS.items():
            for line in self.file.lines(section):
                is_water = section not in _WITH_POLLUTANTS or line.word(1).upper() == "FLOW"
                if is_water and (node := self.nodes.get(line.word(at).upper())):
                    found[node].append(Source(section, line, at))
        return dict(found)

    def upstream_of(self, nodes: Collection[str]) -> set[str]:
        """The other nodes from which links lead to `nodes`, in the direction in which they are drawn."""
        waiting, reached = list(nodes), set(nodes)
        while waiting:
            new = self._inlets.get(waiting.pop(), set()) - reached
            reached |= new
            waiting += new
        return reached - set(nodes)

    @cached_property
    def _inlets(self) -> dict[str, set[str]]:
        """For each node, those at which its incoming links begin."""
        inlets = defaultdict(set)
        for line in (line for section in _LINK_SECTIONS for line in self.file.lines(section)):
            inlet, outlet = (self.nodes.get(line.word(at).upper(), "") for at in (1, 2))
            inlets[outlet].add(inlet)
        return dict(inlets)


def _flow_units(file: InputFile) -> str:
    if not (lines := file.settings("OPTIONS", "FLOW_UNITS")):
        return _DEFAULT_UNITS
    units = lines[-1].word(1).upper()
    if units not in FLOW_UNITS:
        raise lines[-1].error(f'"{units}" is not one of SWMM\'s flow units. {suggestion(units, FLOW_UNITS)}')
    return units
