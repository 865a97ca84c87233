"""A project with the files that version 0.1.0 stored in it. The samples are never written anew."""

import shutil

from tests.support.command import SAMPLES
from tests.support.workspace import REPORT

RELEASED = SAMPLES / "released"
BOUNDARY = "3d0750f923e8"
ACCEPTED = "edc8734876df"


def released_project(workspace):
    shutil.copytree(RELEASED / "project", workspace.root, dirs_exist_ok=True)
    workspace.write({"package.json": {"type": "module"}, REPORT: (RELEASED / "agent.jsonl").read_bytes()})
    return workspace.branch()
