"""What an operator does at each bench. The window and the commands both call these."""
