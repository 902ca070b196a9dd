"""A connection on loopback that can be cut."""

import contextlib
import socket
import threading

from ktconform.dialects.launch import LOOPBACK

_CHUNK = 1 << 16


class Forwarder:
    """Passes what arrives at `port` on to another port of loopback, unread. Thread-safe."""

    def __init__(self, target: int) -> None:
        self._target = target
        self._lock = threading.Lock()
        self._open: set[socket.socket] = set()
        self._listener: socket.socket | None = None
        # Bound and not listening, it keeps the port ours during a cut, and has the kernel refuse connections.
        self._holder = socket.socket()
        self._holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._holder.bind((LOOPBACK, 0))
        self.port: int = self._holder.getsockname()[1]
        self.restore()

    def restore(self) -> None:
        """Accepts connections."""
        with self._lock:
            if not self._listener:
                self._listener = socket.create_server((LOOPBACK, self.port))
                threading.Thread(target=self._accept, args=(self._listener,), daemon=True).start()

    def cut(self) -> None:
        """Ends every connection and refuses new ones. A client would retry in silence if they were only closed."""
        with self._lock:
            _end(*filter(None, [self._listener]), *self._open)
            self._listener = None

    def close(self) -> None:
        self.cut()
        self._holder.close()

    def _accept(self, listener: socket.socket) -> None:
        with listener, contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(listener, listener.accept()[0]), daemon=True).start()

    def _serve(self, listener: socket.socket, client: socket.socket) -> None:
        with client, contextlib.suppress(OSError), socket.create_connection((LOOPBACK, self._target)) as server:
            with self._lock:
                if listener is not self._listener:
                    return
                self._open |= {client, server}
            back = threading.Thread(target=_pass_on, args=(server, client), daemon=True)
            back.start()
            _pass_on(client, server)
            back.join()
            with self._lock:
                self._open -= {client, server}


def _pass_on(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(_CHUNK):
            sink.sendall(data)
    _end(source, sink)


def _end(*sockets: socket.socket) -> None:
    """Wakes whoever waits on them, as closing them would not."""
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
