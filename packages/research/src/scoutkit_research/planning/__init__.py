"""What a run is to do: where it may look, its outline, and its searches."""
