"""Options that several commands share."""

import click

report_file = click.argument("file", required=False)
report_option = click.option("--report", metavar="FILE", help="An agent.jsonl or a saved report, if not the default.")
since = click.option("--since", metavar="REF", help="Only mutants on lines changed since the merge base with REF.")
baseline = click.option("--baseline", metavar="FILE", help="An earlier report; fail only on what is new.")
min_score = click.option("--min-score", metavar="N", help="Fail on a score below N percent, not on any survivor.")
files = click.option("--file", "files", metavar="PATH", multiple=True, help="Only this file or folder. Repeatable.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
