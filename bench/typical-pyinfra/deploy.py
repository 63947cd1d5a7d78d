"""The typical play as a pyinfra deploy. It leaves the same files."""

import hashlib
import os
from io import StringIO

from pyinfra import host
from pyinfra.facts.files import File
from pyinfra.facts.server import Command, LinuxName
from pyinfra.operations import files, server

HERE = os.path.dirname(os.path.abspath(__file__))
PLAY = f"{HERE}/../typical-play"
SITES = [
    {"name": "shop", "port": 8081, "workers": 4},
    {"name": "blog", "port": 8082, "workers": 2},
    {"name": "wiki", "port": 8083, "workers": 1},
]
LIMITS = {"nofile": 65535, "nproc": 4096, "core": 0}

root = f"{host.data.root}/{host.name}"

for folder in ["bin", "etc", "etc/sites", "log", "releases", "releases/1.4.2", "static"]:
    files.directory(path=f"{root}/{folder}", user="root", group="root", mode="755")
files.directory(path=f"{root}/secrets", user="deploy", mode="700")

hardware = "grep -c ^processor /proc/cpuinfo; awk '/^MemTotal/ { print int($2 / 1024) }' /proc/meminfo"
processors, megabytes = map(int, host.get_fact(Command, command=hardware).split())
owners = {"user": "root", "group": "root"}
configurations = [
    files.template(
        src=f"{HERE}/app.conf.j2",
        dest=f"{root}/etc/app.conf",
        mode="644",
        sites=SITES,
        processors=processors,
        megabytes=megabytes,
        **owners,
    )
]
for site in SITES:
    dest = f"{root}/etc/sites/{site['name']}.conf"
    configurations.append(files.template(src=f"{HERE}/site.conf.j2", dest=dest, mode="644", site=site, **owners))

files.put(src=f"{PLAY}/files/start.sh", dest=f"{root}/bin/start", mode="755", **owners)
for name in ["index.html", "robots.txt", "style.css"]:
    files.put(src=f"{PLAY}/files/{name}", dest=f"{root}/static/{name}", mode="644", **owners)
token = hashlib.sha256(host.name.encode()).hexdigest()
files.put(src=StringIO(f"{token}\n"), dest=f"{root}/secrets/token", user="deploy", group="root", mode="600")

for key, value in LIMITS.items():
    files.line(path=f"{root}/etc/limits.conf", line=f"^app soft {key} .*", replace=f"app soft {key} {value}")
for line in ["STAGE=production", f"SYSTEM={host.get_fact(LinuxName)}", "LANG=C.UTF-8"]:
    files.line(path=f"{root}/etc/environment", line=line)

files.link(path=f"{root}/current", target="releases/1.4.2")
files.file(path=f"{root}/etc/app.ini", present=False)
if not host.get_fact(File, path=f"{root}/log/initialised"):
    server.shell(commands=[f"touch {root}/log/initialised"])

# An operation's output is not known while a deploy is planned, so these steps are left to the shell.
version = f"{root}/bin/start --version"
server.shell(commands=[f"{version} | cmp -s - {root}/etc/version || {version} >{root}/etc/version"])
server.shell(commands=[f"test $(ls {root}/etc/sites | wc -l) = {len(SITES)}"])
server.shell(commands=[f"test $(stat -c %a {root}/secrets/token) = 600"])

server.shell(
    commands=[f"echo reloaded >>{root}/log/reloads"],
    _if=lambda: any(configuration.did_change() for configuration in configurations),
)
