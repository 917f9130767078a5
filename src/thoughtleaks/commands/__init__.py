"""One module a command, and what they share. Only this package prints, writes files or exits."""
