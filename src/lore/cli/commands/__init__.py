"""Each command has a module with `configure(parser)` and `run(args, console)`."""
