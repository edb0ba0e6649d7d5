"""Pretrained models: fetching them, and running the transformers among them."""
