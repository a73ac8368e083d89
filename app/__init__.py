"""The service and the command line. One folder a feature."""
