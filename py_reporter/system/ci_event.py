"""The pull request that a GitHub Actions job runs for."""

import os
from pathlib import Path

from msgspec import Struct

from py_reporter.system.json_input import decode, read_json_bytes


class Head(Struct):
    """The last commit of a pull request."""

    sha: str


class PullRequest(Struct):
    """The pull request that a workflow runs for."""

    number: int
    head: Head | None = None
    merged: bool | None = None


class _Event(Struct):
    """The event that started a workflow."""

    pull_request: PullRequest | None = None


def pull_request_in(event_file: str) -> PullRequest | None:
    cure = "It must name the event's file, as in GitHub Actions."
    return decode(read_json_bytes(Path(event_file)), _Event, "GITHUB_EVENT_PATH", cure).pull_request


def head_to_judge(repository: Path) -> str | None:
    """The commit that a checkout must hold, if it is that of a job for an open pull request."""
    event_file, workspace = os.environ.get("GITHUB_EVENT_PATH"), os.environ.get("GITHUB_WORKSPACE")
    if not event_file or not os.environ.get("GITHUB_EVENT_NAME", "").startswith("pull_request"):
        return None
    if workspace and not repository.is_relative_to(Path(workspace).resolve()):
        return None
    request = pull_request_in(event_file)
    return request.head.sha if request and request.head and not request.merged else None
