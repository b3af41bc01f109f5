"""Decides what happens on each event of an agent's session, whichever host sent it."""
