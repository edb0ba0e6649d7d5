"""Describing tickets, drawing a stratified sample of them, and weighting it to stand for production."""
