"""Files, standard input and git objects, as named bytes. What cannot be read becomes a problem."""
