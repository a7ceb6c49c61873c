#!/usr/bin/env bash
# clang-format and clang-tidy on all C sources, and clang-tidy on the goldens.
set -euo pipefail
mapfile -t written < <(find runtime tests examples -name '*.[ch]' -not -path 'tests/golden/*' \
    -not -path '*/build/*' | sort)
clang-format --dry-run --Werror "${written[@]}"

generated=build/lint
flags=(-std=c11 -Iruntime -Iruntime/check -I"$generated")
for word in $(mpicc -show); do
    [[ $word != -I* ]] || flags+=(-isystem "${word#-I}")
done
mkdir -p "$generated/ids"
mpicc examples/poisson/dump_ids.c -o "$generated/dump_ids"
"$generated/dump_ids" "$generated/ids"
cp examples/poisson/mesh.yaml "$generated/poisson.yaml"
for description in examples/heat/mesh.yaml "$generated/poisson.yaml" tests/c/*.yaml; do
    halogen "$description" -o "$generated" --no-runtime
done

# The PETSc peer needs PETSc's headers, which `./run bench` installs.
petsc=build/petsc/include
[[ -e $petsc/petscsf.h ]] || echo "No $petsc, so clang-tidy leaves out tests/bench/peer_petsc.c"
printf '%s\n' "${written[@]}" tests/golden/*/expected/*.c | grep '\.c$' |
    if [[ -e $petsc/petscsf.h ]]; then cat; else grep -v peer_petsc; fi |
    xargs -P 2 -I{} clang-tidy --quiet {} -- "${flags[@]}" -idirafter "$petsc" 2>&1 |
    { grep -v 'warnings\? generated' || true; }
