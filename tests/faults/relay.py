"""A loopback TCP relay in front of a real server, to break a connection at a chosen message."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

import graphmodel
from tests.support import Graph

COMMIT = b"\x00\x02\xb0\x12\x00\x00"  # Bolt's whole COMMIT message, in its chunk
FIRST_EDGES = b"CREATE (a)-["  # by then the nodes are written, and not committed


class Relay(socketserver.ThreadingTCPServer):
    """`at(server, data)` runs when the client sends `marker`."""

    daemon_threads = True

    def __init__(self, upstream, marker, at):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.upstream, self.marker, self.at = upstream, marker, at
        self.connections = self.hits = 0
        self.graph = Graph(graphmodel.Target(uri=f"bolt://127.0.0.1:{self.server_address[1]}"))


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        relay, client, tail = self.server, self.request, b""
        relay.connections += 1
        if relay.upstream is None:
            with suppress(OSError):  # the client may hang up first
                relay.at(client, client.recv(65536))
            return
        with socket.create_connection(("127.0.0.1", relay.upstream)) as server, suppress(OSError):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for end in select.select([client, server], [], [])[0]:
                    if not (data := end.recv(65536)):
                        return
                    if end is client:
                        if relay.marker in tail + data:
                            relay.hits += 1
                            if not relay.at(server, data):
                                return
                        tail = (tail + data)[1 - len(relay.marker) :]
                    (server if end is client else client).sendall(data)


def cut(server, data):
    """The server never sees the message."""


def deliver_and_cut(server, data):
    """The server acts on the message, and the client never sees its answer."""
    server.sendall(data)
    server.recv(65536)


def count(server, data):
    return True


@contextmanager
def relayed(graph, marker=COMMIT, at=cut):
    """`at` returns true to forward the message after all. With no graph it answers the client."""
    with Relay(graph and int(graph.target.uri.rpartition(":")[2]), marker, at) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
