"""One module for each format of a run. Each has `render(report) -> str`."""
