"""Designers' tests: who is there, what happens when, and what must hold."""
