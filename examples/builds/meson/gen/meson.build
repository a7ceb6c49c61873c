halogen = find_program('halogen')
generated = []
foreach name, settings : {'sea': [sea, []], 'ice': [ice, ['--no-runtime']]}
  outputs = []
  listed = run_command(halogen, settings[0], '-o', '.', settings[1], '--list-outputs', check: true)
  foreach path : listed.stdout().split()
    if not path.contains('/') and (path.endswith('.c') or path.endswith('.h'))
      outputs += path
    endif
  endforeach
  generated += custom_target(name, input: settings[0], output: outputs, depfile: name + '.d',
    command: [halogen, '@INPUT@', '-o', '@OUTDIR@', '--depfile', '@DEPFILE@', settings[1]])
endforeach
