"""The statistics of germination: arrays in, frozen results out."""
