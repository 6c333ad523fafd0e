"""The parts of tools/validate."""
