"""Which hosts an agent may reach, and reaching them for it.

Its name lookups never leave the machine. Each name gets a stand-in address, by which a connection is known again."""

import base64
import http.client
import socket
import threading
import urllib.request
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

CONNECT_SECONDS = 30
_STAND_INS = ip_network("198.18.0.0/15")  # set aside for tests by RFC 2544
_THIS_MACHINE = ("127.0.0.1", "::1", "0.0.0.0", "::")


class Destination(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Routes:
    def __init__(self, allowed: Iterable[str]) -> None:
        """Each entry is `host`, for any port, or `host:port`. A host may hold `*`."""
        entries = [urlsplit(f"//{entry}") for entry in allowed]
        self._allowed = [(_canonical(entry.hostname or ""), entry.port) for entry in entries]
        self._names: list[str] = []
        self._turn = threading.Lock()

    def allows(self, target: Destination) -> bool:
        names = [target.host, *_names_in_hosts_file(target.host)]
        return any(
            port in (None, target.port) and fnmatchcase(name, host) for host, port in self._allowed for name in names
        )

    def named(self, address: IPv4Address | IPv6Address, port: int) -> Destination:
        address = getattr(address, "ipv4_mapped", None) or address
        number = int(address) - int(_STAND_INS[1])
        is_ours = address in _STAND_INS and 0 <= number < len(self._names)
        return Destination(self._names[number] if is_ours else _canonical(str(address)), port)

    def connect(self, target: Destination) -> socket.socket:
        """HTTPS goes through the proxy that goldcase's own environment names, which the agent never learns."""
        proxy = urllib.request.getproxies().get("https")
        if proxy and target.port == http.client.HTTPS_PORT and not urllib.request.proxy_bypass(target.host):
            return _tunnel(proxy, target)
        connection = socket.create_connection(target, CONNECT_SECONDS)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def name_server(self) -> socket.socket:
        """A connection on which DNS is answered."""
        theirs, ours = socket.socketpair()
        threading.Thread(target=self._answer_names, args=(ours,), daemon=True).start()
        return theirs

    def _answer_names(self, connection: socket.socket) -> None:
        from dnslib import QTYPE, RR, A, DNSError, DNSRecord

        with suppress(OSError, DNSError, IndexError), connection, connection.makefile("rb") as stream:
            while size := int.from_bytes(stream.read(2)):
                query = DNSRecord.parse(stream.read(size))
                reply = query.reply()
                if query.q.qtype == QTYPE.A:
                    reply.add_answer(RR(query.q.qname, rdata=A(self._stand_in(str(query.q.qname)))))
                packed = reply.pack()
                connection.sendall(len(packed).to_bytes(2) + packed)

    def _stand_in(self, name: str) -> str:
        with self._turn:
            if (name := _canonical(name)) not in self._names:
                self._names.append(name)
            return str(_STAND_INS[1 + self._names.index(name)])


def _canonical(host: str) -> str:
    with suppress(ValueError):
        host = str(ip_address(host))
    return "localhost" if host in _THIS_MACHINE else host.lower().rstrip(".")


def _names_in_hosts_file(address: str) -> list[str]:
    """The agent finds these without asking us."""
    with suppress(OSError):
        text = Path("/etc/hosts").read_text(encoding="utf-8", errors="replace")
        rows = (line.partition("#")[0].lower().split() for line in text.splitlines())
        return [name for row in rows if row and _canonical(row[0]) == address for name in row[1:]]
    return []


def _tunnel(proxy: str, target: Destination) -> socket.socket:
    parts = urlsplit(proxy if "://" in proxy else f"//{proxy}")
    login = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
    connection = http.client.HTTPConnection(parts.hostname or "", parts.port, timeout=CONNECT_SECONDS)
    connection.set_tunnel(*target, headers={"Proxy-Authorization": f"Basic {login}"} if parts.username else {})
    connection.connect()
    return connection.sock
