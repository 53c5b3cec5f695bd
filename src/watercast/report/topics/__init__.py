"""One subject a file. A verb chooses which of them its report holds."""

from watercast.report.topics.combination import Combination
from watercast.report.topics.misses import Misses
from watercast.report.topics.models import Models
from watercast.report.topics.outlook import Outlook
from watercast.report.topics.quality import CleaningSummary, Quality

__all__ = ["CleaningSummary", "Combination", "Misses", "Models", "Outlook", "Quality"]
