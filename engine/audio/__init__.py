"""What is measured in the sound, whatever the picture shows."""
