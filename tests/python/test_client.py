import contextlib
import json
import runpy
import socket
import ssl
import sys
import threading
import time

import pytest
from bloomfront import Client, Connection, FrontierError, Refused, Worker, connect, wire
from bloomfront.guard import may_reach
from conftest import BLOOMFRONT, EXAMPLE, PAGES, run

FAST = ["--politeness.delay", "0", "--json"]


def crawl_log(directory):
    return [json.loads(line) for line in (directory / "crawl.jsonl").read_text().splitlines()]


def test_a_client_steers_a_frontier(tmp_path, start):
    directory = tmp_path / ("deeper-than-a-socket-path-may-be" * 4)
    directory.mkdir()
    frontier = start(BLOOMFRONT, "frontier", "--dir", directory, "--keep-running", "--json")
    with Connection(directory) as connection:
        client = Client(connection)
        assert client.pause().state == "paused"
        urls = [f"http://example.org/{number}" for number in range(12_000)]
        added = client.add([*urls, "HTTP://EXAMPLE.org:80/a/../7#top", "mailto:x@example.org"])
        assert (added.admitted, added.seen) == (12_000, 1)
        assert sum(reason.count for reason in added.refused) == 1
        seen, unseen = client.check([urls[5], "http://example.org/new"])
        assert seen.probably_seen and not unseen.probably_seen
        client.set_delay("example.org", 2.5)
        assert client.resume().state == "running"
        assert client.status().queued == 12_000
        client.stop()
    assert frontier.wait(30) == 0


def test_the_example_worker_crawls_over_curve(tmp_path, start, site):
    for name in ("frontier", "worker", "stranger"):
        run(BLOOMFRONT, "keygen", tmp_path / name)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        endpoint = f"127.0.0.1:{listener.getsockname()[1]}"
    frontier = start(BLOOMFRONT, "frontier", site, "--dir", tmp_path / "crawl", *FAST,
                     "--listen", endpoint, "--server.key", tmp_path / "frontier.key",
                     "--server.allow", tmp_path / "worker.pub")
    with Connection(endpoint, tmp_path / "worker.key", tmp_path / "frontier.pub") as connection:
        assert Client(connection).status().queued == 1
    for keys, why in [((), "needs keys"), (("stranger.key", "frontier.pub"), "server.allow"),
                      (("worker.key", "stranger.pub"), "server_key")]:
        with Connection(endpoint, *(tmp_path / key for key in keys)) as connection:
            with pytest.raises(FrontierError, match=why):
                Client(connection).stop()
            with pytest.raises(FrontierError, match=why):
                Worker(connection, None).run()
    run(sys.executable, EXAMPLE, endpoint, tmp_path / "worker.key", tmp_path / "frontier.pub")
    assert json.load(frontier.stdout)["fetched"] == PAGES


def test_a_bad_message_costs_only_itself(tmp_path, start):
    start(BLOOMFRONT, "frontier", "--dir", tmp_path, "--keep-running")
    with Connection(tmp_path) as sender, Connection(tmp_path) as bystander:
        assert Client(sender).add("http://example.org/").admitted == 1
        for request, code in [
                (b"\xff\xff\xff", "MALFORMED"),
                (wire.Request(version=2, id=9, status={}), "WRONG_VERSION"),
                (wire.Request(version=1, id=9), "MALFORMED"),
                (wire.Request(version=1, id=9, control={}), "MALFORMED"),
                (wire.Request(version=1, id=9, exchange={"session": 7}), "UNKNOWN_SESSION")]:
            sender.socket.send(request if isinstance(request, bytes)
                               else request.SerializeToString())
            reply = sender.receive(30)
            assert reply.HasField("error") and wire.Error.Code.Name(reply.error.code) == code
        with pytest.raises(FrontierError):
            sender.call(1, add={"urls": b"http://example.org/big\n" * 3_000_000})
        for connection in (bystander, sender):
            assert Client(connection).status().queued == 1


def test_more_clients_than_the_soft_limit_on_files_are_served(tmp_path, start):
    start("prlimit", "--nofile=40:", BLOOMFRONT, "frontier", "--dir", tmp_path, "--keep-running")
    with contextlib.ExitStack() as connections:
        for _ in range(60):
            assert Client(connections.enter_context(Connection(tmp_path))).status().queued == 0


def test_the_frontier_checks_what_a_worker_reports(tmp_path, start):
    pages = {b"/": b"HTTP://Example.org/a/../b#c\nhttp://example.org/b\nfile:///etc/passwd\n\xff\n"
                   b"http://elsewhere.example/\nhttp://example.org/broken\n", b"/b": b""}

    def invent(lease, settings):
        if lease.kind == wire.Lease.ROBOTS:
            return wire.Report(status=404)
        return wire.Report(status=200, links=pages[lease.url.removeprefix(b"http://example.org")])

    frontier = start(BLOOMFRONT, "frontier", "http://example.org", "--dir", tmp_path / "crawl",
                     "--fetch.retries", "0", *FAST)
    with Connection(tmp_path / "crawl") as connection:
        Worker(connection, invent).run(patience=30)
    assert frontier.wait(30) == 0
    assert {line["url"]: line["outcome"] for line in crawl_log(tmp_path / "crawl")} == {
        "http://example.org/": "fetched", "http://example.org/b": "fetched",
        "http://example.org/broken": "failed"}


def test_a_worker_outlives_its_frontier(tmp_path, start, site):
    command = [BLOOMFRONT, "frontier", site, "--dir", tmp_path / "crawl", "--json"]
    first = start(*command, "--politeness.delay", "100ms")
    worker = start(sys.executable, EXAMPLE, tmp_path / "crawl")
    with Connection(tmp_path / "crawl") as connection:
        while Client(connection).status().fetched < 2:
            assert worker.poll() is None
            time.sleep(0.02)
    first.kill()
    first.wait()
    run(*command, "--politeness.delay", "0")
    assert worker.wait(30) == 0
    urls = [line["url"] for line in crawl_log(tmp_path / "crawl")]
    assert len(urls) == len(set(urls)) == PAGES


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("drips, why", [(True, "timed out"), (False, "cut short")])
def test_the_example_takes_no_part_of_a_page_for_the_whole(tmp_path, scheme, drips, why):
    pem = tmp_path / "site.pem"
    run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=site", "-addext",
        "subjectAltName=IP:127.0.0.1", "-keyout", tmp_path / "site.key", "-out", pem)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, tmp_path / "site.key")

    def serve(plain):
        with (contextlib.suppress(OSError),
              tls.wrap_socket(plain, server_side=True) if scheme == "https" else plain as peer):
            peer.recv(4096)
            peer.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n<a href=a>")
            while drips:
                peer.sendall(b" ")
                time.sleep(0.05)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=lambda: serve(listener.accept()[0]), daemon=True).start()
        lease = wire.Lease(url=f"{scheme}://127.0.0.1:{listener.getsockname()[1]}/".encode(),
                           reach="PRIVATE")
        settings = wire.FetchSettings(timeout_ms=1000 if drips else 30_000, max_size=10**6,
                                      ca_certificates=pem.read_bytes())
        with pytest.raises(Exception, match=why):
            runpy.run_path(EXAMPLE)["fetch"](lease, settings)


@pytest.mark.parametrize("address, least_reach", [
    ("93.184.216.34", "PUBLIC"), ("2606:2800:220:1::1", "PUBLIC"), ("64:ff9b::808:808", "PUBLIC"),
    ("127.0.0.1", "PRIVATE"), ("10.1.2.3", "PRIVATE"), ("100.64.0.1", "PRIVATE"),
    ("0.0.0.0", "PRIVATE"), ("::1", "PRIVATE"), ("::ffff:192.168.0.1", "PRIVATE"),
    ("64:ff9b::a00:1", "PRIVATE"), ("2002:7f00:1::", "PRIVATE"), ("::10.0.0.1", "PRIVATE"),
    ("169.254.1.1", "ANY"), ("fe80::1", "ANY"), ("224.0.0.1", "ANY")])
def test_addresses_are_classified(address, least_reach):
    least = wire.Lease.Reach.Value(least_reach)
    assert [may_reach(address, reach) for reach in range(3)] == [r >= least for r in range(3)]


def test_connect_keeps_to_the_reach_and_never_goes_round_a_proxy(site):
    lease = wire.Lease(url=site.replace("127.0.0.1", "localhost").encode())
    with pytest.raises(Refused):
        connect(lease, wire.FetchSettings(timeout_ms=5000))
    lease.reach = wire.Lease.PRIVATE
    connect(lease, wire.FetchSettings(timeout_ms=5000)).close()
    with pytest.raises(SystemExit, match="fetch.proxy"):
        connect(lease, wire.FetchSettings(proxy=b"http://proxy.example"))
