"""A second device that computes on the CPU. Like a GPU, it refuses operands on two devices, and `numpy()`.

Importing this module registers the device for the rest of the process.
"""

import ctranslate2
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map_only
from torch.utils.backend_registration import _DummyBackendModule, _setup_privateuseone_for_python_backend

aten = torch.ops.aten
_COPYING_OPERATORS = (aten.copy_, aten._to_copy)
_INDEXING_OPERATORS = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)


class _BackendModule(_DummyBackendModule):
    def get_amp_supported_dtype(self):
        return [torch.bfloat16]

    def get_rng_state(self, device=None):
        return torch.get_rng_state()

    def set_rng_state(self, state, device=None):
        torch.set_rng_state(state)


_setup_privateuseone_for_python_backend("simulated", _BackendModule())
DEVICE = torch.device("simulated", 0)


class DeviceTensor(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, data):
        options = {"dtype": data.dtype, "device": DEVICE, "storage_offset": data.storage_offset()}
        tensor = torch.Tensor._make_wrapper_subclass(cls, data.shape, data.stride(), **options)
        tensor.host_data = data
        return tensor

    def tolist(self):
        return self.host_data.tolist()

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return _run_operator(operator, args, kwargs or {})


def _run_operator(operator, args, kwargs):
    packet, requested_device = operator.overloadpacket, kwargs.get("device")
    tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
    has_device_operand = any(isinstance(tensor, DeviceTensor) for tensor in tensors)
    is_on_device = requested_device.type == DEVICE.type if requested_device else has_device_operand
    if not (has_device_operand or is_on_device):
        return operator(*args, **kwargs)
    # A device accepts the CPU's scalars and indices.
    operands = [args[0], *args[2:3]] if packet in _INDEXING_OPERATORS else tensors
    is_mixed = any(not isinstance(tensor, DeviceTensor) and tensor.ndim for tensor in operands)
    if has_device_operand and is_mixed and packet not in _COPYING_OPERATORS:
        raise RuntimeError(f"{operator} received tensors on both the device and the CPU.")
    host_args, host_kwargs = tree_map_only(DeviceTensor, lambda tensor: tensor.host_data, (args, kwargs))
    result = operator(*host_args, **host_kwargs | ({"device": torch.device("cpu")} if requested_device else {}))
    if packet is aten.copy_:
        return args[0]
    if not is_on_device:
        return result
    result = tree_map_only(torch.Tensor, DeviceTensor, result)
    return return_and_correct_aliasing(operator, args, kwargs, result) if has_device_operand else result


class _OperatorMode(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        return _run_operator(operator, args, kwargs or {})


class _ConstructorMode(TorchFunctionMode):
    """Converting Python values to a tensor on a device bypasses the dispatcher, so it is done on the CPU."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if function in (torch.tensor, torch.as_tensor) and kwargs.get("device") is not None:
            device = kwargs.pop("device")
            return function(*args, **kwargs).to(device)
        if function is torch.Tensor.new_tensor:
            return torch.tensor(args[1], dtype=args[0].dtype).to(args[0].device)
        if function in (torch.Tensor.__getitem__, torch.Tensor.__setitem__) and isinstance(args[0], DeviceTensor):
            index = torch.tensor(args[1]) if isinstance(args[1], list) else args[1]
            values = [torch.tensor(value) if isinstance(value, int | float) else value for value in args[2:]]
            return function(args[0], index, *(value.to(args[0].dtype) for value in values))
        return function(*args, **kwargs)


class _HostGenerator(torch.Generator):
    def __new__(cls, device=None):
        return super().__new__(cls)


def enable_device():
    """Call this before importing any module that imports from `frugalmt.hardware`."""
    from frugalmt import hardware

    hardware.get_device = lambda: DEVICE
    hardware.prefers_static_shapes = lambda device: device == DEVICE
    hardware.get_sync_interval = lambda device: 4
    ctranslate2.get_cuda_device_count = lambda: 1
    torch.Generator = _HostGenerator
    torch.autograd.set_multithreading_enabled(False)
    _OperatorMode().__enter__()
    _ConstructorMode().__enter__()
