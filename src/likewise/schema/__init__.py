"""What is asked and answered, and the words for it. It needs only pydantic."""
