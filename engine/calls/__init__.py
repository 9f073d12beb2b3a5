"""The public calls. `engine` offers each under its own name."""
