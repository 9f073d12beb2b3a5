"""What is measured in the picture, whatever the sound is."""
