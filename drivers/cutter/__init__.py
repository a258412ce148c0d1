"""The cutting machine, behind one interface."""
