"""Text SQS, the classic score and the statistics."""
