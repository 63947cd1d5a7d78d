from fettle_bridge import ask


def parse_kv(args):
    return ask("pairs", args)
