"""The statistics of grades: arrays in, frozen results out."""
