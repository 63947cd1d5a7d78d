"""Calls a callback's `v2_*` methods as Ansible would. Each public method takes one message of messages.ts."""

import os
import re

import fettle_subjects as subjects
from ansible import constants
from ansible.executor.stats import AggregateStats
from ansible.playbook import Playbook
from ansible.playbook.handler import Handler
from ansible.playbook.included_file import IncludedFile
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task_include import TaskInclude
from ansible.utils.display import Display
from fettle_variables import VariableManager

STAT_NAMES = {"failed": "failures", "unreachable": "dark"}
COLORS = {"diffAdd": "DIFF_ADD", "diffRemove": "DIFF_REMOVE", "diffLines": "DIFF_LINES"}


def unlabelled(text):
    """Display puts its own "[WARNING]: " in front."""
    return re.sub(r"^\[[A-Z ]+\]: ", "", text)


class Events:
    def __init__(self, send, end):
        self._send = send
        self.end = end
        self._hosts = {}
        self._tasks = {}
        # Those of the items so far, for each task and host.
        self._labels = {}
        self._variables = VariableManager()
        self._play = None

    def host(self, name, described):
        self._hosts[name] = subjects.host(name, described)

    def task(self, key, **fields):
        self._tasks[key] = subjects.task(self._play, key, **fields)

    def playbook(self, path, name):
        playbook = Playbook(self._variables.loader)
        playbook._file_name = name if os.path.isfile(name) else path
        playbook._basedir = os.path.dirname(os.path.abspath(path))
        self._variables.loader.set_basedir(playbook._basedir)
        self._send("v2_playbook_on_start", playbook)

    def prompt(self, name, private, prompt, encrypt, confirm, default):
        self._send("v2_playbook_on_vars_prompt", name, private, prompt, encrypt, confirm, None, None, default, False)

    def play(self, files, **fields):
        self._variables.loader._FILE_CACHE.update(dict.fromkeys(files))
        self._tasks.clear()
        self._play = subjects.play(self._variables, **fields)
        self._variables.forget_inventory()
        self._send("set_play_context", PlayContext(self._play))
        self._send("v2_playbook_on_play_start", self._play)
        self._variables.send_changes()

    def no_hosts_matched(self):
        self._send("v2_playbook_on_no_hosts_matched")

    def no_hosts_remaining(self):
        self._send("v2_playbook_on_no_hosts_remaining")

    def task_start(self, task):
        if isinstance(self._tasks[task], Handler):
            self._send("v2_playbook_on_handler_task_start", self._tasks[task])
        else:
            self._send("v2_playbook_on_task_start", self._tasks[task], is_conditional=False)

    def host_start(self, task, host):
        self._send("v2_runner_on_start", self._hosts[host], self._tasks[task])

    def item(self, status: str, label, **outcome):
        outcome["data"]["_ansible_item_label"] = label
        self._labels.setdefault((outcome["task"], outcome["host"]), []).append(label)
        ending = {"changed": "ok", "unreachable": "failed"}.get(status, status)
        self._finish("v2_runner_item_on_" + ending, outcome)

    def result(self, status, ignored, **outcome):
        keywords = {"ignore_errors": ignored or None} if status == "failed" else {}
        for item in outcome["data"].get("results", ()) if isinstance(self._tasks[outcome["task"]], TaskInclude) else ():
            if "include_args" in item:
                self.item("ok", item.get(item.get("ansible_loop_var")), **{**outcome, "data": dict(item)})
        labels, items = self._labels.pop((outcome["task"], outcome["host"]), ()), outcome["data"].get("results")
        for item, label in zip(items if isinstance(items, list) else (), labels):
            item["_ansible_item_label"] = label
        # Each item has had its own.
        outcome["has_diff"] &= "results" not in outcome["data"]
        self._finish("v2_runner_on_" + ("ok" if status == "changed" else status), outcome, **keywords)

    def retry(self, **outcome):
        self._finish("v2_runner_retry", outcome)

    def poll(self, state, job, **outcome):
        outcome["data"].setdefault("ansible_job_id", job)
        self._finish("v2_runner_on_async_" + state, outcome)

    def include(self, task, source, hosts, labels):
        variables = {name: label for label in labels for name in ("item", "_ansible_item_label")}
        included = IncludedFile(source, {}, variables, self._tasks[task])
        included._hosts = [self._hosts[name] for name in hosts]
        self._send("v2_playbook_on_include", included)

    def notify(self, handler, host):
        notified = subjects.task(self._play, handler, handler, "", {}, None, True, "", {})
        self._send("v2_playbook_on_notify", notified, self._hosts[host])

    def stats(self, hosts, custom):
        stats = AggregateStats()
        stats.custom = custom
        for host, counts in hosts.items():
            stats.processed[host] = 1
            for name, count in counts.items():
                if count:
                    getattr(stats, STAT_NAMES.get(name) or name)[host] = count
        self._send("v2_playbook_on_stats", stats)

    def show(self, text, tone, stderr, only):
        color = tone and getattr(constants, "COLOR_" + (COLORS.get(tone) or tone.upper()), None)
        Display().display(text, color=color, stderr=stderr, screen_only=only == "screen", log_only=only == "log")

    def banner(self, title):
        Display().banner(title)

    def problem(self, severity, text):
        if severity == "warning":
            Display().warning(unlabelled(text), formatted="\n" in text)
        elif severity == "error":
            Display().error(unlabelled(text))
        elif constants.config.get_config_value("DEPRECATION_WARNINGS"):
            self.show(text, "deprecate", True, None)

    def _finish(self, name, outcome, **keywords):
        task, host, error = self._tasks[outcome["task"]], self._hosts[outcome["host"]], outcome["error"]
        result = subjects.results(host, task, outcome["data"], outcome["delegate"], error and unlabelled(error))
        if outcome["has_diff"] and name.endswith("_on_ok"):
            self._send("v2_on_file_diff", result=result)
        self._send(name, result=result, **keywords)
