# Set up with CC=mpicc, since an older Meson does not find MPICH by itself.
project('model', 'c', default_options: ['c_std=c11', 'optimization=2'])

sea = files('../sea.yaml')
ice = files('../ice.yaml')
# In a folder of its own, since the output has a build.ninja too.
subdir('gen')

executable('model', '../model.c', generated,
  dependencies: [dependency('threads'), meson.get_compiler('c').find_library('m')])
