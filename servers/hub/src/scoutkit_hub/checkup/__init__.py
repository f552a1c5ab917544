"""The checks behind `scoutkit doctor`, one module to a subject."""
