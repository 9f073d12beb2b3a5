"""What a measured offset means to a user: a verdict in words, and options for their players."""
