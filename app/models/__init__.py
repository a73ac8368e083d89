"""Posteriorgram models: the shipped ones, trained ones, and those run elsewhere."""
