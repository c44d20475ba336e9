"""Calling the service. It needs no model, numpy or server."""
