"""Text: Markdown, sentences, words, passages and the addresses inside it."""
