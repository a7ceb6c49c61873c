"""Other MPIs and libraries, which `./run test` installs in CI."""

import os

import pytest

from support import ROOT

# MPICH's own way through TCP sometimes hangs in MPI_Finalize.
_ONLY_TCP = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}


def installed(name):
    prefix = ROOT / "build" / name
    if not (prefix / "include").is_dir():
        assert not os.environ.get("CI"), f"CI must have {prefix}"
        pytest.skip(f"{name} is not in build/; CI=true ./run test installs it")
    return prefix


def environment_of(name):
    """For commands that use that MPI with the system's compilers."""
    if name == "system":
        return {}
    return {
        "PATH": f"{installed(name) / 'bin'}:{os.environ['PATH']}",
        "LD_RUN_PATH": str(installed(name) / "lib"),
        "MPICH_CC": "gcc",
        "OMPI_CC": "gcc",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    }


def over_tcp():
    """For Open MPI's mpiexec, so that all messages pass the network stack."""
    return environment_of("openmpi") | _ONLY_TCP
