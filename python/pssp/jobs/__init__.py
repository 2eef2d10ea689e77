"""Files in, files out: checking, resuming, shards, file names and Dask."""
