"""A module for each file format; `readers` and `writers` hold the tables of them."""
