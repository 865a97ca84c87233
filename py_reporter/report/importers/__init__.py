"""Other formats, read into our model: Stryker's saved reports and its live events."""
