"""The names by which people reach the desk."""

import ipaddress
import socket
from urllib.parse import urlsplit

import psutil

from lendwright.config.schema import Config

LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]
EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_local_only(config: Config) -> bool:
    """Whether no other computer can reach the desk."""
    return is_loopback(config.host) and not config.public_url


def local_url(config: Config) -> str:
    """Where this machine finds the web server."""
    return f"http://{_in_url(EVERYWHERE.get(config.host, config.host))}:{config.port}"


def public_url(config: Config) -> str:
    """Where colleagues find it. Links in mail and on labels start with this."""
    if config.public_url:
        return str(config.public_url).rstrip("/")
    if config.host in EVERYWHERE and (addresses := _own_addresses()):
        return f"http://{_in_url(addresses[0])}:{config.port}"
    return local_url(config)


def allowed_hosts(config: Config) -> list[str]:
    hosts = [*LOOPBACK, _in_url(config.host), _in_url(urlsplit(public_url(config)).hostname or "")]
    if not is_loopback(config.host):
        name = socket.gethostname().lower()
        hosts += [name, f"{name}.local", socket.getfqdn(), *map(_in_url, _own_addresses())]
    return hosts


def _own_addresses() -> list[str]:
    """IPv4 first, since colleagues may have to type one."""
    found = [
        ipaddress.ip_address(entry.address)
        for entries in psutil.net_if_addrs().values()
        for entry in entries
        if entry.family in (socket.AF_INET, socket.AF_INET6)
    ]
    usable = [each for each in found if not (each.is_loopback or each.is_link_local)]
    return [str(each) for each in sorted(usable, key=lambda each: each.version)]


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
