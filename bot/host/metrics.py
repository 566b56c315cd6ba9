"""Keeps figures for Prometheus. Each label has a few fixed values, so none holds a user's id."""

from collections.abc import Iterator

from aiohttp import web
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector

from rps.errors import Refused, StoreError

from ..chat.sending.answers import Answered
from ..connection.supervisor import Supervisor

# The bot defers at 2 s, and Discord gives up at 3 s.
_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 10)


class _Gateway(Collector):
    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor

    def collect(self) -> Iterator[Metric]:
        supervisor = self._supervisor
        reconnects, online = supervisor.state.reconnects, supervisor.online
        yield CounterMetricFamily("rps_reconnects", "Attempts to reconnect", reconnects)
        yield GaugeMetricFamily("rps_gateway_up", "1 while every shard is connected", online)
        yield GaugeMetricFamily("rps_servers", "Servers that the client sees", supervisor.servers)


class Metrics:
    def __init__(self, supervisor: Supervisor) -> None:
        self._registry = registry = CollectorRegistry()
        registry.register(_Gateway(supervisor))
        ProcessCollector(namespace="rps", registry=registry)
        self._rounds = Counter("rps_rounds", "Throws that were played", registry=registry)
        self._refusals = Counter("rps_refusals", "Requests turned down", registry=registry)
        self._seconds = Histogram(
            "rps_answer_seconds",
            "From a request to its answer",
            buckets=_SECONDS,
            registry=registry,
        )
        errors = Counter("rps_errors", "Requests that failed, by where", ["in"], registry=registry)
        self._store_errors, self._bot_errors, self._sending_errors = (
            errors.labels(place) for place in ("store", "bot", "sending")
        )

    def observe(self, answered: Answered) -> None:
        if answered.is_round:
            self._rounds.inc()
        elif isinstance(answered.error, StoreError):
            self._store_errors.inc()
        elif answered.error and not isinstance(answered.error, Refused):
            self._bot_errors.inc()
        elif answered.error or answered.is_throw:
            self._refusals.inc()
        if answered.shown:
            self._seconds.observe(answered.seconds)
        else:
            self._sending_errors.inc()

    async def page(self, request: web.Request) -> web.Response:
        encode, content_type = choose_encoder(request.headers.get("Accept", ""))
        return web.Response(body=encode(self._registry), headers={"Content-Type": content_type})
