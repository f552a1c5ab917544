"""From downloaded bytes to Markdown. Nothing here touches the network. Start at `document`."""
