"""Runs calls one at a time on the main thread, but lets none of them hold up the others for long."""

import queue
import sys
import threading
import time
import traceback

from fettle_bridge import tell
from fettle_failure import place_in

PATIENCE_SECONDS = 1
SUSPICIOUS_SECONDS = 60


class Turns:
    def __init__(self, serve):
        self._serve = serve
        self._waiting = queue.Queue()
        # When each thread began its call.
        self._began = {}
        self._last_turn = time.monotonic()

    def add(self, job):
        self._waiting.put(job)

    def apart(self, job):
        start(self._run, job)

    def serve_all(self):
        start(self._watch)
        while True:
            self._take(self._waiting.get())

    def _take(self, job):
        self._last_turn = time.monotonic()
        self._run(job)

    def _run(self, job):
        self._began[threading.get_ident()] = time.monotonic()
        self._serve(*job)
        self._began.pop(threading.get_ident(), None)

    def _relieve(self):
        while True:
            try:
                job = self._waiting.get_nowait()
            except queue.Empty:
                return
            self._take(job)

    def _watch(self):
        while True:
            time.sleep(PATIENCE_SECONDS / 4)
            now = time.monotonic()
            if not self._waiting.empty() and now - self._last_turn > PATIENCE_SECONDS:
                start(self._relieve)
            for thread, began in list(self._began.items()):
                if now - began > SUSPICIOUS_SECONDS and self._began.pop(thread, None):
                    place = place_in(traceback.extract_stack(sys._current_frames().get(thread)))
                    tell("warning", "a Python plugin has been busy for a minute, at %s" % place)


def start(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()
