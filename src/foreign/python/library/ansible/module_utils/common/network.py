import ipaddress
import re


def is_mac(mac_address):
    return bool(re.fullmatch(r"[0-9a-f]{2}([-:])[0-9a-f]{2}(\1[0-9a-f]{2}){4}", mac_address.lower()))


def to_netmask(val):
    return str(ipaddress.IPv4Network("0.0.0.0/%d" % int(val)).netmask)


def to_masklen(val):
    return ipaddress.IPv4Network("0.0.0.0/%s" % val).prefixlen


def to_subnet(addr, mask, dotted_notation=False):
    network = ipaddress.IPv4Network("%s/%s" % (addr, mask), strict=False)
    return "%s %s" % (network.network_address, network.netmask) if dotted_notation else str(network)


def to_bits(val):
    return format(int(ipaddress.IPv4Address(val)), "032b")


def _ipv6_start(addr, groups):
    return ":".join(addr.partition("::")[0].split(":")[:groups]) + "::"


def to_ipv6_subnet(addr):
    return _ipv6_start(addr, 4)


def to_ipv6_network(addr):
    return _ipv6_start(addr, 3)
