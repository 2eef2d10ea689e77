"""What the machine offers to training."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import keras

_BFLOAT16_FROM_WIDTH = 128
_BFLOAT16_FROM_CAPABILITY = 8  # NVIDIA's Ampere


def _tensorflow() -> Any:
    if keras.backend.backend() != "tensorflow":
        return None
    import tensorflow

    return tensorflow


def limit_resources(threads: int) -> None:
    """Use `threads` cores, and only as much of each GPU's memory as the run needs."""
    if tf := _tensorflow():
        with suppress(RuntimeError, ValueError):  # TensorFlow already has its caller's choices
            tf.config.threading.set_intra_op_parallelism_threads(threads)
            tf.config.threading.set_inter_op_parallelism_threads(min(threads, 2))
            for gpu in tf.config.list_physical_devices("GPU"):
                tf.config.experimental.set_memory_growth(gpu, True)


@cache
def mirrored_strategy() -> Any:
    """TensorFlow's `MirroredStrategy` where there are several devices; else `None`.

    There is one for the whole process, since a second one's collective operations would clash.
    """
    if tf := _tensorflow():
        devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
        if len(devices) > 1:
            return tf.distribute.MirroredStrategy([device.name for device in devices])
    return None


@cache
def is_tensorflow_on_cpu() -> bool:
    return bool(tf := _tensorflow()) and not tf.config.get_visible_devices("GPU")


@cache
def product_dtype(width: int) -> str:
    """bfloat16 where it is faster: for JAX on a GPU that has it, and wide products on such a CPU."""
    if keras.backend.backend() == "jax":
        import jax

        generation = str(getattr(jax.devices()[0], "compute_capability", "")).partition(".")[0]
        recent = generation.isdigit() and int(generation) >= _BFLOAT16_FROM_CAPABILITY
        return "bfloat16" if recent else "float32"
    flags = Path("/proc/cpuinfo")
    wide = width >= _BFLOAT16_FROM_WIDTH and is_tensorflow_on_cpu()
    return (
        "bfloat16" if wide and flags.exists() and "avx512_bf16" in flags.read_text() else "float32"
    )
