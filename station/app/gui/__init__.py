"""The main window, and the pages that concern the lab as a whole."""
