"""From a checked file to upright sRGB pixels."""
