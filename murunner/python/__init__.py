"""Python projects, quantum programs included."""
