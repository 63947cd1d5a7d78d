"""The controller's Python, which runs filter, test and lookup plugins. It ends when its input does."""

import faulthandler
import importlib.machinery
import importlib.util
import os
import shutil
import signal
import sys
import threading
import traceback
import types
import zlib

import fettle_bridge as bridge
from fettle_display import Display
from fettle_failure import describe
from fettle_pipes import Pipes
from fettle_templar import Templar, Variables
from fettle_turns import Turns


class Plugins:
    def __init__(self, setup):
        self.setup = setup
        self.functions = {}
        self.lookups = {}
        self.is_prepared = False
        self.preparing = threading.Lock()
        Display.verbosity = setup["verbosity"]
        if setup["core"] and setup["core"] not in sys.path:
            sys.path.append(setup["core"])
        if not setup["core"]:
            sys.path.insert(0, setup["library"])

    def prepare(self):
        """Importing ansible-core takes most of a second, so it waits for a plugin that needs it."""
        with self.preparing:
            if not self.is_prepared:
                (self.prepare_core if self.setup["core"] else self.prepare_stand_ins)()
            self.is_prepared = True

    def prepare_stand_ins(self):
        vars(importlib.import_module("ansible"))["__version__"] = self.setup["version"]
        importlib.import_module("ansible.errors")
        sys.modules["ansible_collections"] = types.ModuleType("ansible_collections")
        sys.modules["ansible_collections"].__path__ = self.setup["collections"]

    def prepare_core(self):
        sys.path.insert(1, os.path.join(os.path.dirname(os.path.dirname(__file__)), "hosted"))
        importlib.import_module("fettle_core").start(*(self.setup[key] for key in ("core", "collections", "verbosity")))

    def import_file(self, kind, path, name, collection):
        with open(path, "rb") as file:
            if collection or b"ansible" in file.read():
                self.prepare()
        if collection:
            return importlib.import_module("ansible_collections.%s.plugins.%s.%s" % (collection, kind, name))
        # As in Ansible, a number keeps files of filters or tests that have the same name apart.
        suffix = "" if kind == "lookup" else "_%d" % zlib.crc32(os.fsencode(path))
        spec = importlib.util.spec_from_file_location("ansible.plugins.%s.%s%s" % (kind, name, suffix), path)
        assert spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def load(self, kind, path, name, collection):
        """The names of the file's plugins."""
        if kind == "lookup":
            self.lookups[path] = self.lookup_maker(path, name, collection)
            return [name]
        holder = getattr(self.import_file(kind, path, name, collection), kind.capitalize() + "Module", None)
        self.functions[path] = dict(getattr(holder(), kind + "s")()) if holder else {}
        return list(self.functions[path])

    def lookup_maker(self, path, name, collection):
        self.prepare()
        if not self.setup["core"]:
            return self.import_file("lookup", path, name, collection).LookupModule
        # ansible-core's loader is what reads a plugin's options from its documentation.
        lookup_loader = importlib.import_module("ansible.plugins.loader").lookup_loader
        if not collection:
            lookup_loader.add_directory(os.path.dirname(path))

        def make(**parts):
            return lookup_loader.get("%s.%s" % (collection, name) if collection else name, **parts)

        if make(loader=None, templar=None) is None:
            raise ImportError("ansible-core could not load it")
        return make

    def wants_context(self, path, name, *arguments):
        return hasattr(self.functions[path][name], "jinja_pass_arg")

    def call(self, path, name, args, keywords):
        function = self.functions[path][name]
        if not self.wants_context(path, name):
            return function(*args, **keywords)

        def work(environment):
            return function(jinja_argument(function.jinja_pass_arg.name, environment), *args, **keywords)

        if not self.setup["core"]:
            return work(importlib.import_module("jinja2").Environment())
        return self.rendering().within_render(work)

    def lookup(self, path, terms, keywords, basedir):
        variables = Variables()

        def work(loader, templar):
            return self.lookups[path](loader=loader, templar=templar).run(terms, variables=variables, **keywords)

        if not self.setup["core"]:
            loader = importlib.import_module("ansible.parsing.dataloader").DataLoader()
            loader.set_basedir(basedir)
            return work(loader, Templar(variables))
        rendering, loader = self.rendering(), importlib.import_module("fettle_loader").new_loader(basedir)
        return rendering.within_render(lambda _: work(loader, rendering.Templar(loader, variables=variables)))

    def rendering(self):
        self.prepare()
        return importlib.import_module("fettle_rendering")


def jinja_argument(kind, environment):
    import jinja2.nodes

    if kind != "context":
        return environment if kind == "environment" else jinja2.nodes.EvalContext(environment)
    context = Variables()
    vars(context).update(environment=environment, parent=context, vars={}, get_all=context.copy)
    return context


def serve(number, work, arguments):
    Pipes.current.number = number
    try:
        bridge.tell("result", work(*arguments))
    except BaseException as error:
        bridge.tell("failure", describe(error))


def dispatch(pipes, turns):
    """Filters take turns. What may be slow, or may ask for a variable that needs a filter, gets a thread of its own."""
    try:
        calls = pipes.calls()
        plugins = Plugins(next(calls)[2])
        for kind, number, arguments in calls:
            job = number, getattr(plugins, kind), arguments
            if kind == "lookup" or (kind == "call" and plugins.wants_context(*arguments)):
                turns.apart(job)
            else:
                turns.add(job)
    except Exception:
        traceback.print_exc()
    scratch = getattr(sys.modules.get("ansible.constants"), "DEFAULT_LOCAL_TMP", "")
    if os.path.basename(scratch).startswith("ansible-local-"):
        shutil.rmtree(scratch, ignore_errors=True)
    # The controller made this process the leader of a group, which holds the programs that plugins have started.
    os.killpg(os.getpid(), signal.SIGKILL)


def main():
    faulthandler.enable(all_threads=False)
    turns = Turns(serve)
    threading.Thread(target=dispatch, args=(bridge.use(Pipes()), turns), daemon=True).start()
    turns.serve_all()


if __name__ == "__main__":
    main()
