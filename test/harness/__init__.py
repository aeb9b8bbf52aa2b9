"""The test suites, and what they share."""
