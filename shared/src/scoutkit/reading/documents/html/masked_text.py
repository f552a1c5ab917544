"""Text that a content delivery network masks, and that a script of its own would restore."""


def unmasked(masked: str) -> str:
    """Cloudflare hides whatever looks like an e-mail address by XOR with the first byte."""
    try:
        key, *rest = bytes.fromhex(masked[:2000])
    except ValueError:
        return ""
    return bytes(byte ^ key for byte in rest).decode(errors="replace")
