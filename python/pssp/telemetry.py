"""Keeps the libraries that pssp uses from reporting to their makers."""

import os

_SWITCHES = ["ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"]


def turn_off_telemetry() -> None:
    """Each library reads its switch once, when it is imported, so this has to come first."""
    os.environ.update(dict.fromkeys(_SWITCHES, "1"))
