"""An OpenTelemetry collector that takes traces, metrics and logs over gRPC."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import grpc
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as logs
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2 as metrics
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as trace

from harness.fakes.base import Fake
from harness.sandbox.ports import HOST
from harness.wait import wait_for


@dataclass(frozen=True)
class Signal:
    """A span, a log record or a metric's data point."""

    kind: str
    # A span's or a metric's name, or a log record's text.
    name: str
    attributes: dict[str, Any]
    resource: dict[str, Any]
    # The metadata of the call that brought it.
    headers: dict[str, str]
    # The protocol's own message, for everything else: `trace_id`, `as_int`, `severity_text`.
    message: Any


# What a request holds: the kind, name, resource and message of each signal.
_Found = Iterator[tuple[str, str, Any, Any]]


class Collector(Fake):
    name = "collector"

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def __enter__(self) -> Self:
        self._receiver = grpc.server(ThreadPoolExecutor(2), options=[("grpc.so_reuseport", 0)])
        for service, request, unpack in _SERVICES:
            export = grpc.unary_unary_rpc_method_handler(partial(self._export, unpack), request.FromString)
            handler = grpc.method_handlers_generic_handler(
                f"opentelemetry.proto.collector.{service}", {"Export": export}
            )
            self._receiver.add_generic_rpc_handlers([handler])
        self.port = self._receiver.add_insecure_port(f"{HOST}:0")
        self.url = f"http://{HOST}:{self.port}"
        self._receiver.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._receiver.stop(None).wait()

    @property
    def env(self) -> dict[str, object]:
        """The settings with which a server exports everything here, and soon."""
        return {
            **dict.fromkeys(["ENABLE_OTEL", "ENABLE_OTEL_TRACES", "ENABLE_OTEL_METRICS", "ENABLE_OTEL_LOGS"], True),
            "OTEL_EXPORTER_OTLP_ENDPOINT": self.url,
            "OTEL_EXPORTER_OTLP_INSECURE": True,
            "OTEL_BSP_SCHEDULE_DELAY": 50,
            "OTEL_BLRP_SCHEDULE_DELAY": 50,
            "OTEL_METRICS_EXPORT_INTERVAL_MILLIS": 250,
        }

    def reset(self) -> None:
        super().reset()
        self._signals: list[Signal] = []
        # While this names a gRPC status, such as "UNAUTHENTICATED", every export gets it.
        self.refusing: str | None = None
        self.refused = 0

    def signals(self, kind: str, where: Callable[[Signal], object] = bool) -> list[Signal]:
        """Those of one kind so far: "span", "log" or "metric"."""
        return [signal for signal in self._signals if signal.kind == kind and where(signal)]

    def wait_for_signal(self, kind: str, where: Callable[[Signal], object]) -> Signal:
        wait_for(
            lambda: [(signal.name, signal.attributes) for signal in reversed(self.signals(kind))],
            lambda _: self.signals(kind, where),
            what=f"a matching {kind}",
        )
        return self.signals(kind, where)[0]

    def transcript(self) -> str:
        return "\n".join(
            f"{signal.kind} {signal.name:.200} {signal.attributes!s:.300}" for signal in self._signals[-10:]
        )

    def _export(self, unpack: Callable[[Any], _Found], request: Any, context: Any) -> bytes:
        if status := self.refusing:
            self.refused += 1
            context.abort(grpc.StatusCode[status], "The collector refuses this export")
        headers = dict(context.invocation_metadata())
        self._signals += [
            Signal(kind, name, _attributes(message), _attributes(resource), headers, message)
            for kind, name, resource, message in unpack(request)
        ]
        return b""  # A response without a partial failure has no fields.


def _attributes(message: Any) -> dict[str, Any]:
    return {
        pair.key: getattr(pair.value, pair.value.WhichOneof("value") or "string_value") for pair in message.attributes
    }


def _spans(request: Any) -> _Found:
    for batch in request.resource_spans:
        for scope in batch.scope_spans:
            yield from (("span", span.name, batch.resource, span) for span in scope.spans)


def _logs(request: Any) -> _Found:
    for batch in request.resource_logs:
        for scope in batch.scope_logs:
            yield from (("log", record.body.string_value, batch.resource, record) for record in scope.log_records)


def _points(request: Any) -> _Found:
    for batch in request.resource_metrics:
        for metric in (metric for scope in batch.scope_metrics for metric in scope.metrics):
            points = getattr(metric, metric.WhichOneof("data")).data_points
            yield from (("metric", metric.name, batch.resource, point) for point in points)


_SERVICES: list[tuple[str, Any, Callable[[Any], _Found]]] = [
    ("trace.v1.TraceService", trace.ExportTraceServiceRequest, _spans),
    ("logs.v1.LogsService", logs.ExportLogsServiceRequest, _logs),
    ("metrics.v1.MetricsService", metrics.ExportMetricsServiceRequest, _points),
]
