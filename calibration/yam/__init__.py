"""The shape of a yam from a few diameters. Positions are from the trimmed thin end."""
