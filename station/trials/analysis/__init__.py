"""The statistics of trials: arrays in, frozen results out."""
