"""The widgets, the task runner and the command helpers that the benches share."""
