"""A user's network with the forecast in it.

The new simulation starts at the forecast's origin. It joins the network's own simulation at the first moment
when that one's clock shows the origin's time of day, so the network's patterns and timed controls act at the
same times of day as before.
"""

import math
from collections.abc import Collection, Sequence

from watercast.exports.epanet.network import Network, Timer
from watercast.exports.epanet.patterns import DemandPattern, Period
from watercast.exports.epanet.syntax import hours_text, pattern_lines
from watercast.exports.inp.edits import Edits
from watercast.exports.inp.file import Line

# The keywords of the settings that `Period.time_lines` gives.
_REPLACED_TIMES = (("DURA",), ("PATT", "TIME"), ("PATT", "STAR"), ("STAR",))


def merged(network: Network, patterns: Sequence[DemandPattern], period: Period) -> str:
    """The text of `network`, in which the junctions of `patterns` draw those and nothing else."""
    file, edits = network.file, Edits(network.file)
    skipped = network.time_until(period.clock_start)  # seconds of the network's own simulation
    into_patterns = network.pattern_start + skipped
    renewed = {pattern.id for pattern in patterns}
    kept = [lines for pattern_id, lines in network.patterns.items() if pattern_id not in renewed]
    # All patterns share one step, so it must fall on every change in any of them.
    step = math.gcd(period.step, network.pattern_step, into_patterns) if kept else period.step

    if step != network.pattern_step or into_patterns:
        for lines in kept:
            _retime_pattern(edits, lines, network.pattern_step // step, into_patterns // step)
    for pattern in patterns:
        edits.replace(network.patterns.get(pattern.id, []))
        edits.add("PATTERNS", pattern.lines(repeats=period.step // step))
    _remove_demands(edits, network, {junction for pattern in patterns for junction in pattern.junctions})
    edits.add("DEMANDS", [line for pattern in patterns for line in pattern.demand_lines()], after="JUNCTIONS")
    if skipped:
        _advance_timers(edits, network, skipped)
    edits.replace([line for keywords in _REPLACED_TIMES for line in file.settings("TIMES", *keywords)])
    edits.add("TIMES", period.time_lines(step))
    for line in file.settings("OPTIONS", "HYDR", "USE"):  # it would load flows saved for the old demands
        edits.switch_off(line)
    return edits.text()


def _retime_pattern(edits: Edits, lines: Sequence[Line], repeats: int, first: int) -> None:
    """Split each period of a pattern into `repeats`, and turn the pattern to begin with period `first`.

    PATTERN START could do the turning, but EPANET then misses changes of pattern between its hydraulic steps.
    """
    multipliers = [word for line in lines for word in line.words[1:] for _ in range(repeats)]
    if multipliers:
        first %= len(multipliers)
        edits.replace(lines, pattern_lines(lines[0].words[0], multipliers[first:] + multipliers[:first]))


def _remove_demands(edits: Edits, network: Network, junctions: Collection[str]) -> None:
    """Take away every demand of these junctions, in every category."""
    edits.replace([line for line in network.file.lines("DEMANDS") if line.id in junctions])
    for junction in junctions:
        line = network.junctions[junction]
        id_and_elevation = line.words[:2]
        if line.words != id_and_elevation:
            edits.reword(line, [*id_and_elevation, "0"])


def _advance_timers(edits: Edits, network: Network, skipped: int) -> None:
    """Bring timers forward by `skipped` seconds. Of a link's past controls, only the last applies."""
    for timer in (*network.timed_controls, *network.timed_conditions):
        words = timer.line.words
        disabled = words[-1:] if _is_disabled(timer) else ()
        edits.reword(timer.line, [*words[: timer.at], hours_text(max(timer.seconds - skipped, 0)), *disabled])
    past = [timer for timer in network.timed_controls if timer.seconds <= skipped and not _is_disabled(timer)]
    last_of_link = {timer.line.words[1]: timer for timer in sorted(past, key=lambda timer: timer.seconds)}
    for timer in past:
        if timer is not last_of_link[timer.line.words[1]]:
            edits.switch_off(timer.line)


def _is_disabled(timer: Timer) -> bool:
    return timer.line.words[-1].upper() == "DISABLED"
