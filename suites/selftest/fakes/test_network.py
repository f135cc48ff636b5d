"""The proxy and the names, as real clients and resolvers meet them."""

import json
import random
import ssl
import string
import subprocess
from pathlib import Path

import httpx
import pytest

from harness.fakes.listener import Listener
from harness.fakes.network import names
from harness.fakes.network.dns import DnsServer
from harness.fakes.network.proxy import Proxy

LOOK_UP = """
import asyncio, json, socket, sys, aiohttp

async def addresses(kind, name):
    try:
        return sorted({found["host"] for found in await kind().resolve(name, 80, socket.AF_UNSPEC)})
    except OSError:
        return None

kinds = aiohttp.ThreadedResolver, aiohttp.AsyncResolver
found = {name: [asyncio.run(addresses(kind, name)) for kind in kinds] for name in sys.argv[1:]}
print(json.dumps([found, "owui_tests_inside.guard" in sys.modules]))
"""


@pytest.fixture
def proxy():
    with Proxy() as started:
        yield started


@pytest.fixture
def client(proxy):
    with httpx.Client(proxy=proxy.url, verify=ssl.create_default_context(cafile=proxy.authority_file)) as made:
        yield made


@pytest.mark.parametrize("origin", ["http://shop.test", "https://shop.test", "https://shop.test:8443"])
def test_the_proxy_hands_a_request_to_the_fake_of_its_host(proxy, client, listener, origin):
    listener.route("POST", "/echo", lambda request: request.body)
    proxy.serve("shop.test", listener)
    body = random.Random(1).randbytes(1_000_000)

    echoed = client.post(f"{origin}/echo?size=large", content=body)

    assert echoed.content == body
    assert listener.requests()[0].query["size"] == "large"
    assert proxy.forwarded() == ["POST shop.test/echo"]


def test_one_connection_serves_several_hosts(proxy, client, listener, fake):
    for host, site in {"one.test": listener, "two.test": fake(Listener)}.items():
        site.route("GET", "/", host)
        proxy.serve(host, site)

    assert [client.get(f"http://{host}/").text for host in ("one.test", "two.test")] == ["one.test", "two.test"]


def test_a_host_without_a_fake_is_a_surprise_and_is_not_connected_to(proxy, client, listener):
    url = listener.route("GET", "/", optional=True)

    plain = client.get(url)
    with pytest.raises(httpx.ProxyError, match="502"):
        client.get(url.replace("http:", "https:"))

    assert (plain.status_code, listener.requests()) == (400, [])
    assert proxy.problems() == ["The proxy has no fake for 127.0.0.1"] * 2


def test_a_tunnel_that_outlives_a_test_leads_to_no_fake(proxy, client, listener):
    listener.route("GET", "/", "Hello")
    proxy.serve("shop.test", listener)
    assert client.get("https://shop.test/").text == "Hello"

    proxy.reset()

    assert client.get("https://shop.test/").status_code == 400
    assert proxy.problems() == ["The proxy has no fake for shop.test"]


def test_a_client_has_to_be_told_to_trust_the_proxy(proxy, listener):
    proxy.serve("shop.test", listener)

    with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
        httpx.get("https://shop.test/", proxy=proxy.url)


def test_a_fakes_failure_comes_through_the_proxy(proxy, client, listener):
    proxy.serve("shop.test", listener)
    listener.fail("cut")

    with pytest.raises(httpx.RemoteProtocolError):
        client.get("https://shop.test/")


def test_the_dns_server_knows_its_names_and_no_others(in_backend):
    rng = random.Random(53)

    def label():
        return "".join(rng.choices(string.ascii_letters + string.digits, k=rng.choice([1, 5, 63])))

    asked = sorted({".".join([*(label() for _ in range(rng.randint(1, 3))), "test"]) for _ in range(60)})
    known = {name.lower() for name in rng.sample(asked, 30)}
    script = """
        import asyncio, json, sys, aiodns

        async def ask(name):
            resolver = aiodns.DNSResolver(["127.0.0.1"], udp_port=int(sys.argv[1]), tcp_port=int(sys.argv[1]))
            try:
                return (await resolver.query(name, "A"))[0].host
            except aiodns.error.DNSError as error:
                return "unknown" if error.args[0] == aiodns.error.ARES_ENOTFOUND else repr(error)

        print(json.dumps([asyncio.run(ask(name)) for name in sys.argv[2:]]))
    """

    with DnsServer(known) as dns:
        answers = in_backend(script, dns.port, *asked)

    assert answers == ["127.0.0.1" if name.lower() in known else "unknown" for name in asked]


def test_both_resolvers_see_our_names_and_the_machine_keeps_its_own(refuses_unknown_names, target):
    files = [Path("/etc", name) for name in ("hosts", "resolv.conf", "nsswitch.conf")]
    before = [file.read_bytes() for file in files]
    command = [target.python, "-c", LOOK_UP, names.IPV6_ONLY, names.IN_DNS_ONLY, names.UNKNOWN]

    found, guarded = json.loads(subprocess.check_output(command, env=refuses_unknown_names.env))

    assert found == {
        names.IPV6_ONLY: [["::1"], ["::1"]],
        names.IN_DNS_ONLY: [None, ["127.0.0.1"]],
        names.UNKNOWN: [None, None],
    }
    assert names.UNKNOWN in refuses_unknown_names.asked
    assert guarded
    assert [file.read_bytes() for file in files] == before


@pytest.mark.usefixtures("refuses_unknown_names")
def test_a_process_that_cannot_have_our_names_does_not_start(tmp_path, target):
    with names.own_names(tmp_path, []) as own:
        assert own.obstacle(target.python) is None

        (tmp_path / "etc" / "absent-from-the-machine").touch()

        assert "absent-from-the-machine" in own.obstacle(target.python)
