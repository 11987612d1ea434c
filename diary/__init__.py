"""What is kept and what follows from it."""
