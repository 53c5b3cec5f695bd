"""Work kept from one run to the next."""

from collections.abc import Mapping


class Cache:
    """Fits and past forecasts by a digest of everything they depend on, so that none is ever stale.

    Any entry may be dropped or damaged: the walk then does that work again, with the same result.
    """

    def __init__(self, stored: Mapping[str, bytes]) -> None:
        """`stored` is only read, and from several threads."""
        self._stored = stored
        self.added: dict[str, bytes] = {}  # to be kept
        self.used: set[str] = set()  # the stored entries that served
