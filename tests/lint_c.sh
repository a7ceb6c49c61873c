#!/usr/bin/env bash
# clang-format and clang-tidy on all C sources, and clang-tidy on the goldens.
set -euo pipefail
mapfile -t written < <(find runtime tests examples -regextype egrep -regex '.*\.(c|h|cpp|cu|hip)' \
    -not -path 'tests/golden/*' -not -path '*/build/*' | sort)
clang-format --dry-run --Werror "${written[@]}"

generated=build/lint
flags=(-std=c11 -Iruntime{,/include,/abi,/device,/check,/fortran} -I"$generated"{,/shipped} -Itests/emulator -Itests/bench
    -fopenmp -DHALOGEN_CHECK_BACKEND=halogen_cuda_device)
for word in $(mpicc -show); do
    [[ $word != -I* ]] || flags+=(-isystem "${word#-I}")
done
mkdir -p "$generated/ids"
mpicc examples/poisson/dump_ids.c -o "$generated/dump_ids"
"$generated/dump_ids" "$generated/ids"
cp examples/poisson/mesh.yaml "$generated/poisson.yaml"
for description in examples/heat/mesh.yaml "$generated/poisson.yaml" tests/c/*.yaml \
    examples/shallow_water/mesh.yaml examples/builds/*.yaml \
    tests/{built,faults}/*.yaml tests/{bench/set_up,exported/library,fill,grids,updates}/mesh.yaml; do
    halogen "$description" -o "$generated" --no-runtime --backend cuda
done
# Tests and examples include the runtime's headers as they are shipped.
halogen examples/heat/mesh.yaml -o "$generated/shipped" --backend cuda,hip

tidy() {
    xargs -P 2 -I{} clang-tidy --quiet {} -- "$@" 2>&1 | { grep -v 'warnings\? generated' || true; }
}
printf '%s\n' "${written[@]}" tests/golden/*/expected/*.c | grep '\.c$' | grep -v -e peer_petsc -e bench/set_up |
    tidy "${flags[@]}"
# Device sources are C++ against the emulator's headers.
printf '%s\n' "${written[@]}" tests/golden/*/expected/{cuda,hip}/* | grep -E '\.(cpp|cu|hip)$' |
    tidy -x c++ "${flags[@]:1}" -std=c++17
if [[ -e build/petsc/include/petscsf.h ]]; then
    printf '%s\n' tests/bench/peer_petsc.c tests/bench/set_up/main.c |
        tidy -isystem build/petsc/include "${flags[@]}"
else
    echo "Without PETSc's headers, clang-tidy leaves out the files that call it."
fi
