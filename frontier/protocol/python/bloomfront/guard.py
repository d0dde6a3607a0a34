"""Opens a lease's connection, to an address that the lease may reach."""

import ipaddress
import socket
import ssl
import time
import urllib.parse
from functools import lru_cache
from typing import Any, cast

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


class _TimedSocket(socket.socket):
    """A plain timeout starts anew with each read, so a server that drips would never meet it."""

    deadline = 0.0

    def _use_time_left(self) -> None:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        self.settimeout(left)

    def recv(self, *arguments: Any) -> bytes:
        self._use_time_left()
        return super().recv(*arguments)

    def recv_into(self, *arguments: Any, **options: Any) -> int:
        self._use_time_left()
        return super().recv_into(*arguments, **options)


@lru_cache(maxsize=1)
def _tls(certificates: bytes) -> ssl.SSLContext:
    context = ssl.create_default_context(cadata=certificates.decode("ascii", "ignore") or None)
    context.sslsocket_class = type("TimedTlsSocket", (_TimedSocket, ssl.SSLSocket), {})
    return context


def connect(lease: Any, settings: Any) -> socket.socket:
    """A socket to the lease's host, with verified TLS for https, that reads until fetch.timeout.

    The address that is checked is the one that is connected to, so DNS cannot swap it.
    """
    if settings.proxy:
        # Going round the proxy would show the site an address that the crawl means to hide.
        raise SystemExit("this crawl uses fetch.proxy, which this worker cannot")
    deadline = time.monotonic() + settings.timeout_ms / 1000
    url = urllib.parse.urlsplit(lease.url.decode())
    port = url.port or (443 if url.scheme == "https" else 80)
    problem: Exception = Refused(f"{url.hostname} is a private address")
    for *_, (address, *_) in socket.getaddrinfo(url.hostname, port, type=socket.SOCK_STREAM):
        if not may_reach(address, lease.reach):
            continue
        try:
            plain = socket.create_connection((address, port), settings.timeout_ms / 1000)
            timed: Any = (
                _TimedSocket(fileno=plain.detach()) if url.scheme == "http" else
                _tls(settings.ca_certificates).wrap_socket(plain, server_hostname=url.hostname))
            timed.deadline = deadline
            timed.settimeout(settings.timeout_ms / 1000)
            return cast(socket.socket, timed)
        except ssl.SSLCertVerificationError as error:
            raise Refused(error.verify_message) from error
        except OSError as error:
            problem = Unreachable(str(error))
    raise problem
