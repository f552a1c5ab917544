"""Evidence, citation checks, deep search, the research agent and reports."""
