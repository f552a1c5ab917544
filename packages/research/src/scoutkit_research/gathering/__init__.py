"""The ways of gathering: by the given queries, by a model with tools, by a provider's answers, by citations."""
