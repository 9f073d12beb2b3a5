"""Results in the formats that other programs read: one small module for each."""
