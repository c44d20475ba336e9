"""What the reference is about, and where each synthetic row stands in it."""
