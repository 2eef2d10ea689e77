"""Opens ONNX graphs on ONNX Runtime."""

from pathlib import Path
from typing import Literal, get_args

import onnxruntime
from onnxruntime import InferenceSession

from pssp.errors import InputError, PsspError

Device = Literal["cpu", "gpu"]

RUNTIME_VERSION: str = onnxruntime.__version__
"""Versions round differently, and so give another state at about one residue in 500."""

_GPU_PROVIDER = "CUDAExecutionProvider"
_GPU_INSTALL = (
    "pip uninstall -y onnxruntime onnxruntime-gpu && "
    'pip install "onnxruntime-gpu[cuda,cudnn]>=1.21"'
)
_FATAL_ONLY = 4

onnxruntime.disable_telemetry_events()  # for a program that imported it before pssp


def check_device(device: Device) -> None:
    if device not in get_args(Device):
        raise InputError(f"the device must be cpu or gpu, not {device!r}")
    if device == "gpu" and _GPU_PROVIDER not in onnxruntime.get_available_providers():
        raise PsspError(f"this ONNX Runtime has no GPU support; run: {_GPU_INSTALL}")


def open_graph(graph: bytes | Path, device: Device = "cpu") -> InferenceSession:
    """Load a graph to run on the calling thread alone.

    ONNX Runtime's sums depend on its own thread count, so callers run proteins side by side.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every length of protein
    options.log_severity_level = _FATAL_ONLY  # failures reach Python as exceptions too
    options.add_session_config_entry("session.load_model_format", "ONNX")
    if device == "gpu":
        return _open_on_gpu(graph, options)
    return InferenceSession(graph, options, ["CPUExecutionProvider"], enable_fallback=False)


def _open_on_gpu(graph: bytes | Path, options: onnxruntime.SessionOptions) -> InferenceSession:
    remedy = f"check that nvidia-smi shows a GPU with free memory, and run: {_GPU_INSTALL}"
    try:
        onnxruntime.preload_dlls()  # the CUDA libraries that pip installs are on no search path
        session = InferenceSession(graph, options, [_GPU_PROVIDER], enable_fallback=False)
    except Exception as error:  # ONNX Runtime's errors have no other base in common
        raise PsspError(f"ONNX Runtime could not start on the GPU ({error}); {remedy}") from error
    if _GPU_PROVIDER not in session.get_providers():
        raise PsspError(f"ONNX Runtime could not start on the GPU; {remedy}")
    return session
