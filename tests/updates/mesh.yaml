format: 1
name: globe
mesh: {kind: cubed_sphere, n: 8, staggered: true}
updates: {patterns: [cell_halo, cell_u_halo, cell_v_halo, xface_u_halo, yface_v_halo]}
