"""Arrays that come through DLPack from a device, which here is the emulator's."""

import ctypes
import os

import numpy as np
import pytest

import halogen_hpc as halogen
from support import ROOT, emulator
from support.channel import CHANNEL, assert_same, filled, unfilled
from support.commands import run
from support.ranks import on_ranks

CUDA = 2  # in DLPack


@pytest.fixture(scope="module")
def emulated(tmp_path_factory):
    """The variables that make the emulator the CUDA of a job."""
    library = tmp_path_factory.mktemp("emulated") / "libemulator.so"
    engine = sorted((emulator.INCLUDE / "engine").glob("*.cpp"))
    flags = ["-std=c++17", "-fPIC", f"-I{emulator.INCLUDE}", *emulator.mpi_includes()]
    flags += [word for part in engine for word in ("-include", part)]
    source = ROOT / "tests" / "python" / "device_arrays.cu"
    run("g++", *flags, "-c", "-x", "c++", source, "-o", library.with_suffix(".o"))
    run("mpicc", "-shared", library.with_suffix(".o"), "-lstdc++", "-o", library)
    compiler = {"NVCC": str(ROOT / "tests" / "gpu" / "emulated_nvcc"), "NVCCFLAGS": "-O0"}
    return compiler | {"CUDA_LIBS": f"{library} -lstdc++", "EMULATOR": str(library)}


def device_call(name, *arguments):
    function = getattr(ctypes.CDLL(os.environ["EMULATOR"]), name)
    function.restype = ctypes.c_void_p if name.endswith(("allocate", "create")) else ctypes.c_int
    return function(*map(ctypes.c_void_p, arguments))


class Stream:
    def __init__(self):
        self.ptr = device_call("stream_create")


class DeviceArray:
    """Its values come and go on a stream, late. Touching them from the host is a fault."""

    def __init__(self, values, stream):
        self.host, self.stream, self.device = values, stream, 0
        self.address = device_call("device_allocate", values.nbytes)
        assert not device_call("device_copy", *self._ends(), values.nbytes, stream.ptr)

    def _ends(self):
        return self.address, self.host.ctypes.data

    def __dlpack_device__(self):
        return CUDA, self.device

    def __dlpack__(self, stream, **options):
        self.consumer = stream
        memory = (ctypes.c_char * self.host.nbytes).from_address(self.address)
        return np.ndarray(self.host.shape, self.host.dtype, memory).__dlpack__(**options)

    def take(self):
        assert not device_call(
            "device_copy", *self._ends()[::-1], self.host.nbytes, self.stream.ptr
        )
        assert not device_call("stream_finish", self.stream.ptr)
        assert not device_call("device_free", self.address)
        return self.host


@on_ranks(2, fixture="emulated", EMULATOR_DEVICES="2")
def test_device_arrays_are_exchanged_on_the_callers_stream(comm):
    stream = Stream()
    with halogen.Context(CHANNEL, comm, backend="cuda") as context:
        for levels in range(1, 6):
            arrays = [DeviceArray(one, stream) for one in unfilled(context, levels)]
            if levels % 2:
                context.update("cell_halo", arrays, stream=stream)
            else:
                with context.updating("cell_halo", arrays, stream=stream.ptr):
                    pass
            assert {one.consumer for one in arrays} == {stream.ptr}
            assert_same([one.take() for one in arrays], filled(context, levels))

        on_host = unfilled(context)
        arrays = [DeviceArray(one, stream) for one in unfilled(context)]
        with pytest.raises(halogen.ArgumentError, match="host arrays or device arrays"):
            context.update("cell_halo", arrays, on_host, stream=stream)
        with pytest.raises(halogen.ArgumentError, match="neither a stream nor its address"):
            context.update("cell_halo", arrays, stream="default")
        arrays[1].device = 1
        with pytest.raises(halogen.ArgumentError, match="device 1, but the current device is 0"):
            context.update("cell_halo", arrays, stream=stream)
        assert_same([one.take() for one in arrays], unfilled(context))
        context.update("cell_halo", on_host)
        assert_same(on_host, filled(context))
    assert not device_call("stream_destroy", stream.ptr)
