"""What the connections to devices share: modules' JSON-RPC, and plugins' messages."""

from ansible.utils.jsonrpc import JsonRpcServer
from fettle_bridge import tell


def answer(connection, request):
    server = JsonRpcServer()
    server._objects = {connection}
    return server.handle_request(request)


def pass_on(level, message):
    if level == "warning":
        tell("warning", str(message))
    else:
        tell("log", [level.count("v") or 5, str(message)])
