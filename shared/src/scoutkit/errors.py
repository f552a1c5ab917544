"""Failures, divided by who can mend them. Every message names the cause and the next move."""


class ScoutkitError(Exception):
    """A failure whose message is fit to show to a user or a model."""


class InputError(ScoutkitError):
    """The caller can mend it: a bad argument, or a file that is not what it should be."""


class RefusedError(ScoutkitError):
    """The path or address lies outside the allowed bounds."""


class ConfigError(ScoutkitError):
    """The operator can mend it: a missing key or extra, or a bad setting."""


class UpstreamError(ScoutkitError):
    """A web site or a vendor's API failed."""
