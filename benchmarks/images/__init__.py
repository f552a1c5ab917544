"""The image server against sharp, plain Pillow and `scandir`. Run as `python -m benchmarks.images`."""
