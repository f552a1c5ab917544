"""From a document's bytes to Markdown. Nothing here touches the network or the disk. Start at `extractor`."""
