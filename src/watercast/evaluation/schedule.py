"""When models are refitted, and which past origins teach the weights and the intervals.

Both depend only on the origin and on where the data begins. So an origin gets the same forecast from
`forecast` as from any backtest, and neighbouring origins share their work.
"""

from dataclasses import dataclass

from watercast.calendar import Calendar


@dataclass(frozen=True)
class Schedule:
    """All times and lengths are in wall-clock slots."""

    calendar: Calendar
    first: int  # the first reading
    horizon: int

    def refit(self, origin: int) -> int:
        """The latest refit at or before `origin`. They come more often while there is little history."""
        calendar = self.calendar
        if not calendar.daily:
            periods = [1, calendar.season]
        else:
            weeks = (1, 2, 4, 8) if calendar.day > 1 else (1, 2, 4, 8, 26, 52)
            periods = [count * calendar.season for count in weeks]
        if calendar.season == 1 and calendar.step.unit != "month":
            periods += [8, 64, 512]
        period = max((p for p in periods if 3 * p <= origin - self.first), default=periods[0])
        return origin - (origin + calendar.epoch) % period

    def trail(self, origin: int) -> range:
        """Evenly spaced origins over a trailing window, ending with `origin` itself."""
        calendar = self.calendar
        if not calendar.daily:
            stride = -(-self.horizon // 12)
            count = 36
        elif self.horizon <= calendar.day or origin - self.first < 6 * calendar.season:
            stride, count = calendar.day, 105
        else:
            stride = calendar.season * -(-self.horizon // (4 * calendar.season))
            count = 15 if calendar.day > 1 else 52
        count = max(min(count, (origin - self.first - 1) // stride), 0)
        return range(origin - count * stride, origin + 1, stride)
