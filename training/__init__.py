"""Fitting the name classifier, on invented mail that a language model wrote and labelled."""
