"""Opens a lease's connection, to an address that the lease may reach."""

import ipaddress
import socket
import ssl
import urllib.parse
from functools import lru_cache
from typing import Any

from .connection import wire

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
# Cloud metadata services that lie outside the link-local ranges.
_METADATA = {"100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254"}


class Refused(Exception):
    """The address is out of the lease's reach."""


class Unreachable(Exception):
    """No connection could be made."""


def may_reach(address: str, reach: int) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[12:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    if reach == wire.Lease.ANY:
        return True
    if ip.is_link_local or ip.is_multicast or str(ip) in _METADATA:
        return False
    return bool(reach == wire.Lease.PRIVATE) or (ip.is_global and not ip.is_reserved)


@lru_cache(maxsize=1)
def _tls(certificates: bytes) -> ssl.SSLContext:
    return ssl.create_default_context(cadata=certificates.decode("ascii", "ignore") or None)


def connect(lease: Any, settings: Any) -> socket.socket:
    """A socket to the lease's host, with verified TLS for https.

    The address that is checked is the one that is connected to, so DNS cannot swap it.
    """
    if settings.proxy:
        # Going round the proxy would show the site an address that the crawl means to hide.
        raise SystemExit("this crawl uses fetch.proxy, which this worker cannot")
    url = urllib.parse.urlsplit(lease.url.decode())
    port = url.port or (443 if url.scheme == "https" else 80)
    problem: Exception = Refused(f"{url.hostname} is a private address")
    for *_, (address, *_) in socket.getaddrinfo(url.hostname, port, type=socket.SOCK_STREAM):
        if not may_reach(address, lease.reach):
            continue
        try:
            plain = socket.create_connection((address, port), settings.timeout_ms / 1000)
            if url.scheme == "http":
                return plain
            return _tls(settings.ca_certificates).wrap_socket(plain, server_hostname=url.hostname)
        except ssl.SSLCertVerificationError as error:
            raise Refused(error.verify_message) from error
        except OSError as error:
            problem = Unreachable(str(error))
    raise problem
