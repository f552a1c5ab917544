"""The common library: settings, errors, paths, page reading, API calls, cache."""
