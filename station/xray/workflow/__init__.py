"""What the lab does at the X-ray bench."""
