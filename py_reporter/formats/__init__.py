"""One module for each way of showing a result. Those named in GATE_FORMATS have `render(verdict)`."""

GATE_FORMATS = ("jsonl", "text", "github", "markdown", "sarif", "gitlab")
