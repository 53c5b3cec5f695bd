"""From rows of cells to records: headers, numbers, ids and the shapes that tables come in."""
