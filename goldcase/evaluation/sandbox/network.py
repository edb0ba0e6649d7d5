"""The seccomp filter, and the guard that answers the calls which it passes on. See seccomp_unotify(2).

The agent never connects a socket. The guard reads the address once, connects if that is allowed, and puts its own
socket in the place of the agent's. So changing the address after the check gains nothing."""

import errno
import fcntl
import ipaddress
import os
import select
import socket
import struct
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pyseccomp as seccomp

from goldcase.evaluation.sandbox.routes import Destination, Routes

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_CONTINUE = _AT_THIS_NUMBER = 1
_KIND_BITS, _NAME_SERVER_PORT = 0xF, 53
_INTERNET = (socket.AF_INET, socket.AF_INET6)
# The C library tries these by itself, for names and logging, and does without them.
_SYSTEM_SOCKETS = ("/nscd/", "/run/systemd/", "/avahi-daemon/", "/lib/sss/", "/dev/log")
_REFUSED = ("listen", "keyctl", "add_key", "request_key", "truncate", "socketcall")


@cache
def filter_plan() -> dict[str, Any]:
    rules, refuse = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EACCES)
    for name in ("socket", "connect"):
        rules.add_rule(seccomp.NOTIFY, name)
    rules.add_rule(seccomp.NOTIFY, "sendto", seccomp.Arg(4, seccomp.NE, 0))
    # TCP Fast Open connects as it sends, and a pair of datagram sockets can write to any path.
    for name, place in (("sendmsg", 2), ("sendmmsg", 3)):
        rules.add_rule(refuse, name, seccomp.Arg(place, seccomp.MASKED_EQ, socket.MSG_FASTOPEN, socket.MSG_FASTOPEN))
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        rules.add_rule(refuse, "socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, _KIND_BITS, kind))
    for name in _REFUSED:
        rules.add_rule(refuse, name)
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "io_uring_setup")  # its operations pass no filter
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return {"filter": file.read().hex(), "seccomp": _number("seccomp")}


@cache
def _number(name: str) -> int:
    return seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)


class _Call(NamedTuple):
    id: int
    pid: int
    number: int
    args: tuple[int, ...]


class Guard(threading.Thread):
    """Runs until the last process under the filter is gone."""

    def __init__(self, listener: int, routes: Routes, on_blocked: Callable[[str], None]) -> None:
        super().__init__(daemon=True)
        self._listener, self._routes, self._on_blocked = listener, routes, on_blocked
        # What an agent gets for a datagram socket. It leads nowhere, and lets us see what the agent tries with it.
        self._dead_end, other = socket.socketpair(type=socket.SOCK_SEQPACKET)
        other.close()

    def run(self) -> None:
        waiting, answering = select.poll(), list[threading.Thread]()
        waiting.register(self._listener, select.POLLIN)
        while waiting.poll()[0][1] & select.POLLIN:
            with suppress(OSError):  # the caller was killed meanwhile
                fields = struct.unpack("QIIiIQ6Q", fcntl.ioctl(self._listener, _RECEIVE, bytes(80)))
                call = _Call(fields[0], fields[1], fields[3], fields[6:])
                answering = [thread for thread in answering if thread.is_alive()]
                answering.append(threading.Thread(target=self._answer, args=(call,), daemon=True))
                answering[-1].start()
        for thread in answering:
            thread.join()
        os.close(self._listener)
        self._dead_end.close()

    def _answer(self, call: _Call) -> None:
        handlers = {_number("socket"): self._socket, _number("connect"): self._connect, _number("sendto"): self._send}
        value: int | None = 0
        failure = errno.EACCES
        try:
            value, failure = handlers[call.number](call), 0
        except OSError as error:
            failure = error.errno if error.errno and error.errno > 0 else errno.EHOSTUNREACH
        finally:
            with suppress(OSError):
                reply = struct.pack("QqiI", call.id, value or 0, -failure, _CONTINUE if value is None else 0)
                fcntl.ioctl(self._listener, _SEND, reply)

    def _socket(self, call: _Call) -> int | None:
        """A handler gives the call's result, or None to let the kernel carry it out."""
        family, flags, protocol = (value & 0xFFFFFFFF for value in call.args[:3])
        kind = flags & _KIND_BITS
        if (
            (family in _INTERNET and kind == socket.SOCK_STREAM and protocol in (0, socket.IPPROTO_TCP))
            or (family == socket.AF_UNIX and kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET))
            or (family == socket.AF_NETLINK and protocol == socket.NETLINK_ROUTE)
        ):
            return None
        if family in (*_INTERNET, socket.AF_UNIX) and kind == socket.SOCK_DGRAM:
            return self._hand_over(call, self._dead_end, None, flags & socket.SOCK_CLOEXEC)
        if family != socket.AF_NETLINK:
            self._on_blocked("a raw socket")
        raise OSError(errno.EAFNOSUPPORT, "")

    def _connect(self, call: _Call) -> int:
        target, number = self._destination(call, call.args[1], call.args[2]), call.args[0] & 0xFFFFFFFF
        is_datagram = Path(f"/proc/{call.pid}/fd/{number}").stat().st_ino == os.fstat(self._dead_end.fileno()).st_ino
        if isinstance(target, Destination) and not is_datagram and target.port == _NAME_SERVER_PORT:
            connection = self._routes.name_server()
        elif isinstance(target, Destination) and not is_datagram and self._routes.allows(target):
            connection = self._routes.connect(target)
        else:
            self._report(target)
            raise PermissionError(errno.EACCES, "")
        about = Path(f"/proc/{call.pid}/fdinfo/{number}").read_text(encoding="ascii").split()
        flags = int(about[about.index("flags:") + 1], 8)
        with connection:
            connection.setblocking(not flags & os.O_NONBLOCK)
            self._hand_over(call, connection, number, flags & os.O_CLOEXEC)
        return 0

    def _send(self, call: _Call) -> None:
        """No socket that the agent can hold takes another address here, so reading it serves only the record."""
        target = self._destination(call, call.args[4], call.args[5])
        if target or call.args[3] & socket.MSG_FASTOPEN:
            self._report(target)
            raise PermissionError(errno.EACCES, "")

    def _report(self, target: Destination | str | None) -> None:
        """getaddrinfo connects a datagram socket to each address that it has found, only to sort them."""
        if isinstance(target, Destination):
            if target.port and not self._routes.allows(target):
                self._on_blocked(str(target))
        elif target and not any(part in target for part in _SYSTEM_SOCKETS):
            self._on_blocked(target)

    def _destination(self, call: _Call, pointer: int, size: int) -> Destination | str | None:
        """A host and port, or a Unix socket's path."""
        try:
            with Path(f"/proc/{call.pid}/mem").open("rb", buffering=0) as memory:
                raw = os.pread(memory.fileno(), min(size & 0xFFFFFFFF, 128), pointer).ljust(128, b"\0")
        except (OSError, OverflowError):
            return "an address that could not be read"
        (family,), port = struct.unpack_from("H", raw), int.from_bytes(raw[2:4])
        if family in _INTERNET:
            return self._routes.named(ipaddress.ip_address(raw[4:8] if family == socket.AF_INET else raw[8:24]), port)
        return raw[2:].strip(b"\0").partition(b"\0")[0].decode(errors="replace") if family == socket.AF_UNIX else None

    def _hand_over(self, call: _Call, ours: socket.socket, number: int | None, flags: int) -> int:
        place = (0, 0) if number is None else (_AT_THIS_NUMBER, number)
        request = bytearray(struct.pack("QIIII", call.id, place[0], ours.fileno(), place[1], flags))
        return fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, request)
