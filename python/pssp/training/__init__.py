"""Recipes, networks, optimisers and the training loop, on Keras. Needs the `train` extra."""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow leaves oneDNN off on some CPUs; it trains these networks 1.4 to 1.9 times as fast.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
# Reusing memory spares the page faults that otherwise take a seventh of a CPU's time.
os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")
