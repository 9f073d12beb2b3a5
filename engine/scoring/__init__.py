"""How well what is seen keeps time with what is heard, by candidate, lag and time."""
