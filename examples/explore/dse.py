#!/usr/bin/env python3
"""Finds the smallest part that runs a design at a rate, then the design on it with the fewest DSPs.

    qord serve &
    examples/explore/dse.py examples/jet_tagger.json --frames-per-second 2e6 --bundle best.tar

Needs only the standard library. A daemon's token is read from $QORD_TOKEN.
"""

import argparse
import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Qord:
    def __init__(self, server: str) -> None:
        self.server = server.rstrip("/")
        token = os.environ.get("QORD_TOKEN")
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def open(self, path: str, body: bytes | None = None) -> http.client.HTTPResponse:
        """Waits while the daemon says that it is busy."""
        request = urllib.request.Request(self.server + path, body, self.headers)
        while True:
            try:
                response: http.client.HTTPResponse = urllib.request.urlopen(request)
                return response
            except urllib.error.HTTPError as refusal:
                if not refusal.headers["Retry-After"]:
                    sys.exit(f"{path}: {refusal.code} {refusal.read().decode().strip()}")
                time.sleep(int(refusal.headers["Retry-After"]))

    def smallest(self, design: bytes, rate: float) -> Json | None:
        with self.open(f"/smallest?frames_per_second={rate:f}", design) as response:
            part: Json | None = json.load(response)["smallest"]
        return part

    def sweep(self, request: Json, axes: Json) -> list[Json]:
        """Returns the Pareto front."""
        with self.open("/sweep", json.dumps({"request": request, "axes": axes}).encode()) as lines:
            for line in map(json.loads, lines):
                if line["type"] == "progress":
                    print(f"{line['done']} of {line['total']} points", file=sys.stderr)
                elif line["type"] == "error":
                    print(line.get("values", "the sweep"), line["detail"], file=sys.stderr)
                elif line["type"] == "summary":
                    return list(line["pareto"])
        sys.exit("the sweep ended without a summary")

    def estimate(self, request: Json) -> Json:
        with self.open("/estimate", json.dumps(request).encode()) as response:
            return dict(json.load(response))


def describe(point: Json) -> str:
    return (f"{point['clock_mhz']:g} MHz, {point['frames_per_second']:.0f} frames/s, "
            f"{point['dsp_estimated']} DSP, {point['lut_estimated']} LUT")


def main(options: argparse.Namespace) -> None:
    qord, rate = Qord(options.server), options.frames_per_second
    part = qord.smallest(options.design.read_bytes(), rate)
    if not part:
        sys.exit(f"no part holds the design at {rate:g} frames a second")
    print(f"Smallest part: {part['sku']} ({describe(part)})")

    # The part's request names the graph by its hash, so the weights are sent only once.
    most_cycles = part["request"]["options"]["max_interval_cycles"]
    front = qord.sweep(part["request"], {
        "target.clock_mhz": [part["clock_mhz"] * share for share in (1, 1.25, 1.5, 2)],
        "options.minimize": ["dsp", "lut"],
        "options.max_interval_cycles": {"from": most_cycles, "to": 2 * most_cycles,
                                        "step": max(most_cycles // 20, 1)}})
    usable = [point for point in front
              if point["meets_timing"] and point["frames_per_second"] >= rate]
    best = min([*usable, part], key=lambda point: (point["dsp_estimated"], point["lut_estimated"]))
    report = qord.estimate(best["request"])
    print(f"Fewest DSPs: {describe(report)}\nReport: {qord.server}/reports/{report['id']}")
    if options.bundle:
        with qord.open(f"/reports/{report['id']}/bundle.tar") as response:
            options.bundle.write_bytes(response.read())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("design", type=Path, help="a request or a graph, as JSON")
    parser.add_argument("--frames-per-second", type=float, required=True)
    parser.add_argument("--server", default="http://127.0.0.1:8080")
    parser.add_argument("--bundle", type=Path, help="save the design's sources to this .tar file")
    try:
        main(parser.parse_args())
    except OSError as error:
        sys.exit(str(error))
