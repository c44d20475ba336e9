"""The HTTP service. It stores, queues and shows; it never loads the model."""
