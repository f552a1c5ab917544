"""What every server does alike: start-up, transports, arguments, errors and metrics. It has no public API."""

__all__: list[str] = []
