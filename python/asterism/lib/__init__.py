"""The compiled module, and the libraries that it loads."""
