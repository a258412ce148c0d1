"""Cut plans and the drift chart: arrays in, frozen results out."""
