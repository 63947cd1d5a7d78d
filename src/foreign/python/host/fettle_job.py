"""Runs one module of an async task, with no server: the request is standard input, and the result standard output."""

import json
import subprocess
import sys

import fettle_sources
import fettle_task


def main(own_code):
    request = json.loads(sys.stdin.buffer.read().decode())
    fettle_sources.Sources().add(request["sources"])

    def act_on(report):
        if "respawn" in report:
            again = own_code + json.dumps(dict(request, respawned=True)).encode()
            subprocess.run([report["respawn"], "-c", request["bootstrap"]], input=again)
        elif "crash" in report:
            msg = "the module crashed: " + report["crash"]["summary"]
            print(json.dumps({"failed": True, "msg": msg, "exception": report["crash"]["traceback"]}))

    fettle_task.run_and_exit(request, act_on)
