"""Runs the qord program that the environment variable QORD names."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
QORD = os.path.abspath(os.environ.get("QORD", ROOT / "build" / "qord"))

Json = dict[str, Any]


class Refused(Exception):
    """qord ended with an error."""


def run(command: str, request: Json, *flags: str) -> Json:
    done = subprocess.run([QORD, command, "-", *flags], input=json.dumps(request), text=True,
                          capture_output=True, check=False)
    if done.returncode not in (0, 1):
        raise Refused(f"status {done.returncode}: {done.stderr}")
    reply: Json = json.loads(done.stdout)
    return reply


def estimate(request: Json, folder: Path | None = None) -> Json:
    """The report. With a folder, the bundle is written there."""
    return run("estimate", request, "--json", *(["--emit", str(folder)] if folder else []))
