"""Proxies, DNS and TLS, against servers on 127.0.0.1."""

import os
import re
import shutil
import socket
import ssl
import subprocess

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.connection.causes import cause, is_final
from bot.connection.proxy import Connector, _bypassed, proxy_from_environment, proxy_options
from bot.errors import UsageError
from tests.loopback.proxy import Proxy

# discord.py takes a proxy's password in no other way.
pytestmark = pytest.mark.filterwarnings("ignore:.*(BasicAuth|proxy_auth):DeprecationWarning")


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    _bypassed.cache_clear()
    yield lambda **values: [monkeypatch.setenv(*pair) for pair in values.items()]
    _bypassed.cache_clear()


@pytest.fixture
async def tls_server():
    if not shutil.which("openssl"):
        pytest.skip("it needs openssl to make a certificate")
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key"
    make += " -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    make += f" -config {os.devnull}"  # a build for Windows may come without its openssl.cnf
    subprocess.run(make.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert", "key")
    server = RawTestServer(hello)
    await server.start_server(ssl=context)
    yield server
    await server.close()


async def hello(request):
    return web.Response(text="hello")


async def get(url, **more):
    proxy = proxy_options(proxy_from_environment())
    async with aiohttp.ClientSession(connector=Connector()) as session:
        return await (await session.get(url, **proxy, **more)).text()


async def why(url):
    with pytest.raises(aiohttp.ClientError) as failure:
        await get(url)
    assert not is_final(failure.value)
    return cause(failure.value)


@pytest.mark.parametrize("case", [str.lower, str.upper])
@pytest.mark.parametrize("name", ["https_proxy", "http_proxy", "all_proxy"])
def test_each_usual_variable_names_the_proxy(environment, name, case):
    environment(**{case(name): "proxy.test:3128"})
    assert str(proxy_from_environment()) == "http://proxy.test:3128"


def test_the_variable_for_tls_comes_first(environment):
    environment(http_proxy="http://a.test", ALL_PROXY="socks5://b.test", HTTPS_PROXY="c.test:1")
    assert proxy_from_environment().host == "c.test"


@pytest.mark.parametrize(
    "value", ["socks5://me:hunter2@p.test:1", "http://me:hunter2/x@p.test", "hunter2:1#@p.test"]
)
def test_an_unusable_proxy_is_refused_without_its_password(environment, value):
    environment(ALL_PROXY=value)
    with pytest.raises(UsageError, match=r"(?i)ALL_PROXY is not an HTTP proxy") as refusal:
        proxy_from_environment()
    assert "hunter2" not in str(refusal.value)
    environment(NO_PROXY="discord.com,.discord.gg")
    _bypassed.cache_clear()
    assert proxy_from_environment() is None


async def test_tls_goes_through_a_tunnel(environment, tls_server):
    url = tls_server.make_url("/")
    async with Proxy(tls_server.port, "me:p@ss") as proxy:
        environment(HTTPS_PROXY=f"http://me:p%40ss@{proxy.address}")
        assert await get(url, ssl=ssl.create_default_context(cafile="cert")) == "hello"
        assert proxy.carried.startswith(b"CONNECT")
        environment(HTTPS_PROXY=f"http://me:wrong@{proxy.address}")
        assert "proxy refused its user name and password" in await why(url)
    assert f"ProxyConnectionError (Cannot connect to host {proxy.address}" in await why(url)


async def test_tls_failures_are_named(tls_server):
    assert "certificate of 127.0.0.1 is not trusted" in await why(tls_server.make_url("/"))
    async with RawTestServer(hello) as plain:
        assert "SSL" in await why(f"https://127.0.0.1:{plain.port}")


async def test_a_dns_failure_is_named(monkeypatch):
    def fail(*args, **kwargs):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    monkeypatch.setattr(aiohttp.connector, "DefaultResolver", aiohttp.ThreadedResolver)
    assert re.search("discord.test.*failure in name resolution", await why("https://discord.test"))
