"""A module for each command: it parses arguments, calls the library and prints."""
