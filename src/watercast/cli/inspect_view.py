"""An `Inspection` on a terminal."""

from rich.console import Console

from watercast.workflows.inspect import Inspection


def show(inspection: Inspection, console: Console) -> None:
    """Print what was understood."""
    console.print(str(inspection.table), markup=False)
