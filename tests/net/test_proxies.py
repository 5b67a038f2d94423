"""A player behind a proxy reaches a relay through it, and a relay on the same machine directly."""

import os
import socket
import socketserver
import threading
import time
from urllib.parse import urlsplit

import pytest

from altiverse.net.client.socket import Client


class Tunnel(socketserver.StreamRequestHandler):
    """Answers every CONNECT with a line to the one relay that it knows."""

    def handle(self):
        self.server.asked.append(self.rfile.readline().split()[1].decode())
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 %d Answer\r\n\r\n" % self.server.status)
        if self.server.status == 200:
            with socket.create_connection(("127.0.0.1", self.server.relay_port)) as relay:
                threading.Thread(target=self.pour, args=(relay, self.request), daemon=True).start()
                self.pour(self.request, relay)

    @staticmethod
    def pour(source, sink):
        try:
            while data := source.recv(65536):
                sink.sendall(data)
        except OSError:
            pass


@pytest.fixture
def proxy(host, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.daemon_threads, server.asked, server.status = True, [], 200
        server.relay_port = urlsplit(host(token="secret").url).port
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{server.server_address[1]}")
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def outcome(url):
    client, deadline = Client(url, "secret"), time.monotonic() + 30
    while client.status == "connecting" and time.monotonic() < deadline:
        time.sleep(0.01)
    result = client.status, client.error
    client.close()
    return result


def test_a_distant_relay_is_reached_through_the_proxy(proxy):
    assert outcome("ws://relay.invalid:7777/lounge") == ("connected", None)
    assert proxy.asked == ["relay.invalid:7777"]


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_loopback_goes_round_it(proxy, name):
    assert outcome(f"ws://{name}:{proxy.relay_port}/lounge")[0] == "connected"
    assert proxy.asked == []


def test_a_proxy_that_refuses_is_named_as_the_cause(proxy):
    proxy.status = 407
    status, error = outcome("ws://relay.invalid:7777/lounge")
    assert status == "failed"
    assert "the proxy refused it with HTTP 407" in error


def test_a_proxy_that_makes_no_sense_is_reported_without_its_password(proxy, monkeypatch):
    monkeypatch.setenv("https_proxy", f"ftp://ada:hunter2@127.0.0.1:{proxy.server_address[1]}")
    status, error = outcome("ws://relay.invalid:7777/lounge")
    assert status == "failed"
    assert "proxy" in error
    assert "hunter2" not in error
