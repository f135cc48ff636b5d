"""The collector, as OpenTelemetry's own exporters see it."""

from harness.fakes.telemetry.collector import Collector


def test_the_sdk_exports_a_span_a_log_record_and_a_metric(fake, in_backend):
    collector = fake(Collector)

    in_backend(
        """
        import sys
        from opentelemetry.exporter.otlp.proto.grpc import _log_exporter, metric_exporter, trace_exporter
        from opentelemetry.sdk import _logs, metrics, resources, trace
        from opentelemetry.sdk._logs.export import SimpleLogRecordProcessor
        from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
        from opentelemetry.sdk.trace.export import SimpleSpanProcessor

        to = {"endpoint": sys.argv[1], "insecure": True, "headers": [("x-key", "k")]}
        resource = resources.Resource({"service.name": "shop"})
        traces, logs = trace.TracerProvider(resource=resource), _logs.LoggerProvider(resource=resource)
        traces.add_span_processor(SimpleSpanProcessor(trace_exporter.OTLPSpanExporter(**to)))
        logs.add_log_record_processor(SimpleLogRecordProcessor(_log_exporter.OTLPLogExporter(**to)))
        reader = PeriodicExportingMetricReader(metric_exporter.OTLPMetricExporter(**to))
        meters = metrics.MeterProvider([reader], resource)

        traces.get_tracer("t").start_span("sale", attributes={"items": 2}).end()
        logs.get_logger("l").emit(body="sale", attributes={"items": 2})
        meters.get_meter("m").create_counter("sale").add(7, {"items": 2})
        meters.shutdown()
        print("null")
        """,
        collector.url,
    )

    for kind in "span", "log", "metric":
        [signal] = collector.signals(kind)
        assert (signal.name, signal.attributes, signal.resource) == ("sale", {"items": 2}, {"service.name": "shop"})
        assert signal.headers["x-key"] == "k"
    assert collector.signals("metric")[0].message.as_int == 7
