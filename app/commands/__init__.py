"""One module per command, each defining `add_arguments` and `run_command`."""
