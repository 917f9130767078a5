"""One module a command, the arguments and the console. Only this package prints or exits."""
