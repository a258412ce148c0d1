"""Statistics of a lot: arrays in, frozen results out."""
