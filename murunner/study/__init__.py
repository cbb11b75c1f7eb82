"""Many subjects by many operators, with tables and figures."""
