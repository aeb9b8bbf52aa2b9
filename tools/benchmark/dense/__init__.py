"""The benchmark of dense algebra."""
