"""The version of the events that the shim sends. The shim names the same number."""

PROTOCOL = "1"
