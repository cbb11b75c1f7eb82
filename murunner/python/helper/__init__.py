"""What runs inside the project's interpreter: Python 3.7 or later, with the standard library only."""
