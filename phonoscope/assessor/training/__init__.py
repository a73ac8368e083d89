"""Training the assessor: python -m phonoscope.assessor.training DATA."""
