"""The compute kernels. Each wrapper checks its arguments once, then calls the engine in use."""
