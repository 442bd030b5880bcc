"""Optical character recognition: finding lines of text, reading them and locating characters."""
