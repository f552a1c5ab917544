"""What tests and benchmarks share: real clients, loopback servers and outside programs."""
