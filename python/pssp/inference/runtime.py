"""Opens ONNX graphs on ONNX Runtime."""

from pathlib import Path
from typing import Literal

import onnxruntime
from onnxruntime import InferenceSession

from pssp.errors import PsspError

Device = Literal["cpu", "gpu"]

_GPU_PROVIDER = "CUDAExecutionProvider"
_FATAL_ONLY = 4


def check_device(device: Device) -> None:
    if device == "gpu" and _GPU_PROVIDER not in onnxruntime.get_available_providers():
        raise PsspError(
            "this ONNX Runtime has no GPU support; run: pip uninstall -y onnxruntime && "
            "pip install onnxruntime-gpu"
        )


def open_graph(graph: bytes | Path, device: Device = "cpu") -> InferenceSession:
    """Load a graph to run on the calling thread alone.

    ONNX Runtime's sums depend on its own thread count, so callers run proteins side by side.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every length of protein
    options.log_severity_level = _FATAL_ONLY  # failures reach Python as exceptions too
    provider = _GPU_PROVIDER if device == "gpu" else "CPUExecutionProvider"
    session = InferenceSession(graph, options, providers=[provider], enable_fallback=False)
    if provider not in session.get_providers():
        raise PsspError("ONNX Runtime could not start its GPU provider; check the CUDA install")
    return session
