"""The warm Python of a host. It reads requests as lines of JSON, forks for each task, and ends when its input does.

Tasks that are running then go on to their end: only the controller's order and SIGTERM stop them.
"""

import atexit
import gc
import json
import os
import select
import signal
import site
import sys
import time

import fettle_sources
import fettle_task

REPLY_MARK = b"\n\x1efettle "
# An interrupted module gets this long to remove its temporary files.
GRACE_SECONDS = 1


class Task:
    def __init__(self, number, process, pipes):
        self.number = number
        self.process = process
        self.received = {pipe: [] for pipe in pipes}
        self.pipes = pipes
        self.open = set(pipes)
        self.deadline = None
        for pipe in pipes:
            os.set_blocking(pipe, False)

    def read(self, pipe):
        """Whether there may be more to read at once."""
        try:
            chunk = os.read(pipe, 1 << 20)
        except BlockingIOError:
            return False
        self.received[pipe].append(chunk)
        if not chunk:
            self.open.discard(pipe)
        return bool(chunk)

    def interrupt(self):
        self.deadline = time.monotonic() + GRACE_SECONDS
        self.signal(signal.SIGINT)

    def signal(self, number):
        # Just after the fork it has no group of its own yet.
        for kill in (os.killpg, os.kill):
            try:
                return kill(self.process, number)
            except OSError:
                pass

    def finish(self, status):
        """The reply. A daemon may hold the pipes open, so only what is in them now is taken."""
        for pipe in self.pipes:
            if pipe in self.open:
                self.read(pipe)
            os.close(pipe)
        received = (b"".join(self.received[pipe]) for pipe in self.pipes)
        stdout, stderr, report = (data.decode("utf-8", "surrogateescape") for data in received)
        rc = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        return {"task": self.number, "rc": rc, "stdout": stdout, "stderr": stderr, "report": report}


class Forked(BaseException):
    """Takes a child out of the server's loop."""


class Server:
    def __init__(self):
        self.requests, self.replies = os.dup(0), os.dup(1)
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
        os.close(nothing)
        self.wakeup, self.waker = os.pipe()
        os.set_blocking(self.waker, False)
        signal.set_wakeup_fd(self.waker)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGHUP, lambda *_: self.take_no_more())
        signal.signal(signal.SIGTERM, lambda *_: self.stop())
        self.sources = fettle_sources.Sources()
        self.tasks = {}
        self.partial = []
        self.stopping = False
        self.surroundings = None

    def serve(self):
        self.reply({"python": sys.executable})
        while self.tasks or not self.stopping:
            owners = {pipe: task for task in self.tasks.values() for pipe in task.open}
            poll = select.poll()
            for descriptor in [self.wakeup] + list(owners) + ([] if self.stopping else [self.requests]):
                poll.register(descriptor, select.POLLIN)
            for descriptor, _ in poll.poll(100 if any(task.deadline for task in self.tasks.values()) else None):
                if descriptor in owners:
                    owners[descriptor].read(descriptor)
                elif descriptor == self.wakeup:
                    os.read(descriptor, 4096)
                else:
                    self.read_requests()
            self.reap()

    def take_no_more(self):
        self.stopping = True

    def stop(self):
        self.take_no_more()
        for task in list(self.tasks.values()):
            task.interrupt()

    def reply(self, message):
        data = memoryview(REPLY_MARK + json.dumps(message).encode() + b"\n")
        try:
            while data:
                data = data[os.write(self.replies, data) :]
        except OSError:
            self.take_no_more()

    def read_requests(self):
        chunk = os.read(self.requests, 1 << 20)
        if not chunk:
            return self.take_no_more()
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line, self.partial = b"".join(self.partial + [end]), []
            self.handle(json.loads(line.decode()))
        self.partial.append(rest)

    def handle(self, request):
        if "stop" in request:
            if request["stop"] in self.tasks:
                self.tasks[request["stop"]].interrupt()
        elif self.is_stale(request):
            self.reply({"task": request["task"], "stale": True})
        else:
            self.sources.add(request["sources"])
            fettle_sources.preload(request["preload"])
            self.start(request)

    def is_stale(self, request):
        """Whether a Python that started now would import other code, as after pip. Once stale, always stale."""
        now = surroundings()
        if self.surroundings is None:
            self.surroundings = now
        elif now != self.surroundings or any(source[0] in sys.modules for source in request["sources"]):
            self.surroundings = []
        return not self.surroundings

    def start(self, request):
        readers, writers = zip(os.pipe(), os.pipe(), os.pipe())
        if hasattr(gc, "freeze"):
            gc.freeze()  # Or each child's collector would copy every page.
        process = os.fork()
        if process == 0:
            self.detach(readers, writers)
            raise Forked(request, writers[2])
        for writer in writers:
            os.close(writer)
        self.tasks[request["task"]] = Task(request["task"], process, readers)

    def detach(self, readers, writers):
        os.setsid()
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGCHLD, signal.SIGHUP, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.dup2(writers[0], 1)
        os.dup2(writers[1], 2)
        others = [pipe for task in self.tasks.values() for pipe in task.pipes]
        for descriptor in [self.requests, self.replies, self.wakeup, self.waker, *readers, *writers[:2], *others]:
            os.close(descriptor)

    def reap(self):
        for task in list(self.tasks.values()):
            ended, status = os.waitpid(task.process, os.WNOHANG)
            if task.deadline and (ended or time.monotonic() > task.deadline):
                task.signal(signal.SIGKILL)
            if ended:
                del self.tasks[task.number]
                self.reply(task.finish(status))


def surroundings():
    # The site module of an old virtualenv has neither function.
    folders = getattr(site, "getsitepackages", list)() + [getattr(site, "getusersitepackages", str)()]
    return [modified(path) for path in [sys.executable] + sys.path + folders]


def modified(path):
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None


def main(own_code):
    try:
        Server().serve()
        os._exit(0)
    except Forked as forked:
        request, report_descriptor = forked.args

    def deliver(report):
        if report.get("tmpdir"):
            # The next Python is in it, so the controller removes it afterwards.
            atexit.unregister(sys.modules["shutil"].rmtree)
        with open(report_descriptor, "w") as stream:
            json.dump(report, stream)

    fettle_task.run_and_exit(request, deliver)
