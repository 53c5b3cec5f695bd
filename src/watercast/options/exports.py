"""Options of what is derived from a forecast for other tools."""

from dataclasses import dataclass
from typing import Literal

from watercast.options.assignments import NamedAmounts, NamedLists
from watercast.options.kinds import Count, File, FilePath, Word


@dataclass(kw_only=True)
class GroupOptions:
    """Groups of series"""

    group: NamedLists = NamedLists(
        'a total of series, such as "North=DMA 1,DMA 2" or City=all; a minus subtracts: Zone=A,B,-C',
        "NAME=A,B",
        example="North=DMA 1,DMA 2",
    )


@dataclass(kw_only=True)
class ExportOptions(GroupOptions):
    """Limits and exports"""

    pump_limit: NamedAmounts = NamedAmounts(
        "a limit on the flow of a series or a group (default: every series)", "[NAME=]FLOW"
    )
    permit_limit: NamedAmounts = NamedAmounts(
        "a limit on the volume in a day of a series or a group", "[NAME=]VOLUME"
    )
    paths: Count = Count(
        "write this many sample paths of all the series to paths.csv", "a number of sample paths"
    )
    network: File[FilePath] = File(
        "an EPANET input file, to write again as forecast.inp with the forecast demands", "FILE"
    )
    epanet: Word[FilePath] = Word(
        "an EPANET input file, as for network; or flow units, to write the demand patterns alone",
        "FILE.inp|LPS|GPM|...",
    )
    junction: NamedLists = NamedLists(
        "for EPANET, the junctions that share the demand of a series or a group",
        "NAME=J1,J2",
        example="DMA 1=J12,J13",
    )
    swmm: Word[FilePath] = Word(
        "a SWMM input file, as for swmm_model; or flow units, to write the inflows alone",
        "FILE.inp|CMS|CFS|...",
    )
    swmm_model: File[FilePath] = File(
        "a SWMM input file, to write again as swmm.inp with the forecast inflows", "FILE"
    )
    node: NamedLists = NamedLists(
        "for SWMM, the nodes that share the inflow of a series or a group",
        "NAME=N1,N2",
        example="Plant=MH12,MH13",
    )
    upstream: Word[Literal["keep", "replace"]] = Word(
        "for SWMM, whether the forecast adds to the inflows upstream of its nodes, or replaces them",
        "keep|replace",
    )
    swmm_flow: Word[str] = Word(
        "for SWMM, the forecast's mean (the default), its median, or a bound", "mean|median|hi-95|..."
    )
