"""The submit form: `draft` is its model, `editing` changes one, and `review` says what one would score."""
