"""Grbl 1.1 and grblHAL on their wire protocol, with the habits that make them hard to drive safely."""
