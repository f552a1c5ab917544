"""What is accepted, and what may be sent. Imports nothing, so a tool's schema can quote it."""

MAX_FILE_BYTES = 200_000_000
MAX_PIXELS = 250_000_000
# Streaming decoders hold whole rows, so one side is bounded too.
MAX_SOURCE_SIDE = 500_000

# Qwen refuses tiny sides; Anthropic refuses sides over 2000 px once a conversation holds 20 images.
MIN_SIDE = 32
DEFAULT_SIDE = 1568
MAX_SIDE = 2000
# As base64, with 40,000 characters of text beside it, this stays under Claude Desktop's 1 MB.
MAX_SENT_BYTES = 620_000

DEFAULT_PAGE = 200
MAX_PAGE = 1000
MAX_SHEET_CELLS = 36
MAX_TEXT_CHARS = 36_000
MAX_LINE_CHARS = 240
