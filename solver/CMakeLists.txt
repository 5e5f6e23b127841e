millrace_part(millrace_grid
  SOURCES grid/axis.cpp grid/point.cpp grid/interpolation.cpp
  EIGEN grid/wall_fit.cpp
  PRIVATE fmt::fmt)

millrace_part(millrace_case COLD
  SOURCES case/changes.cpp case/columns.cpp case/conflicts.cpp case/enclosure.cpp case/entry.cpp case/expression.cpp
          case/parse_expression.cpp case/pattern.cpp case/choose_domain.cpp case/problem.cpp case/read_checks.cpp case/read_particles.cpp
          case/read_curve.cpp case/read_inputs.cpp case/read_monitor.cpp case/read_motion.cpp case/read_zones.cpp
          case/read_bodies.cpp case/read_boundaries.cpp case/read_case.cpp case/read_domain.cpp case/read_output.cpp
          case/read_physics.cpp case/read_scalars.cpp case/spelling.cpp case/sampling.cpp case/text.cpp case/tree.cpp
  USES millrace_grid
  PRIVATE fmt::fmt yaml-cpp::yaml-cpp Iconv::Iconv)

millrace_part(millrace_geometry
  SOURCES geometry/cut.cpp geometry/implicit_shape.cpp geometry/mesh.cpp geometry/mesh_shape.cpp geometry/placed_body.cpp
          geometry/read_mesh.cpp geometry/regions.cpp geometry/report.cpp geometry/shape.cpp geometry/body_geometry.cpp
          geometry/covered_openings.cpp geometry/read_obj.cpp geometry/read_ply.cpp geometry/read_stl.cpp
          geometry/pressure_plan.cpp geometry/proportions.cpp geometry/triangulate.cpp
          geometry/mend.cpp geometry/npy.cpp geometry/outline.cpp geometry/read_voxels.cpp geometry/shape_file.cpp geometry/voxel_shape.cpp
          geometry/apertures.cpp geometry/wall_elements.cpp geometry/heat_network.cpp geometry/materials.cpp
          geometry/wetted.cpp geometry/zone_cells.cpp
          geometry/courses.cpp geometry/distance_lattice.cpp geometry/jets.cpp geometry/rigid_shape.cpp
  USES millrace_case millrace_runtime
  PRIVATE fmt::fmt yaml-cpp::yaml-cpp ZLIB::ZLIB)
target_link_libraries(millrace_case PRIVATE millrace_geometry)  # `domain.around` measures a body
if(PNG_FOUND)
  target_sources(millrace_geometry PRIVATE geometry/read_png.cpp)
  target_link_libraries(millrace_geometry PRIVATE PNG::PNG)
else()
  target_sources(millrace_geometry PRIVATE geometry/no_png.cpp)
endif()

millrace_part(millrace_runtime
  SOURCES runtime/control_group.cpp runtime/cores.cpp runtime/cpu_device.cpp runtime/dot.cpp runtime/host_link.cpp
          runtime/host_memory.cpp runtime/host_player.cpp runtime/program.cpp runtime/ranks.cpp
  PORTABLE runtime/record.cpp
  CUDA runtime/gpu_device.cpp runtime/gpu_launch.cpp runtime/graph_download.cpp runtime/graph_player.cpp
       runtime/piece_player.cpp runtime/probe.cu runtime/sort.cu
  PRIVATE fmt::fmt)
set_source_files_properties(runtime/host_link.cpp runtime/ranks.cpp PROPERTIES
  COMPILE_DEFINITIONS "MILLRACE_MPI=${MILLRACE_HAS_MPI};MILLRACE_NCCL=${MILLRACE_HAS_NCCL}")
if(MILLRACE_HAS_MPI)
  target_sources(millrace_runtime PRIVATE runtime/mpi_ranks.cpp)
  target_link_libraries(millrace_runtime PRIVATE MPI::MPI_C)
endif()
if(MILLRACE_HAS_NCCL)
  target_sources(millrace_runtime PRIVATE runtime/nccl_link.cpp)
  target_link_libraries(millrace_runtime PRIVATE ${CMAKE_DL_LIBS})
  set_source_files_properties(runtime/nccl_link.cpp PROPERTIES INCLUDE_DIRECTORIES ${NCCL_INCLUDE_DIR}
                              COMPILE_DEFINITIONS MILLRACE_NCCL_LIBRARY="${NCCL_LIBRARY}")
endif()

millrace_part(millrace_linear
  SOURCES linear/krylov/network_levels.cpp linear/poisson/fftw_pass.cpp linear/poisson/mirrored_modes.cpp
          linear/poisson/mixed_radix_plan.cpp
  EIGEN linear/krylov/coarsening.cpp linear/poisson/axis_operator.cpp linear/poisson/eigen_pass.cpp
  PORTABLE linear/helmholtz/helmholtz.cpp linear/krylov/iterative_solver.cpp linear/krylov/multigrid.cpp
           linear/krylov/network_solver.cpp
           linear/poisson/direct_solver.cpp linear/poisson/passes.cpp linear/poisson/separators.cpp
           linear/poisson/tridiagonal_solver.cpp
  CUDA linear/poisson/cublas_pass.cpp linear/poisson/mixed_radix_pass.cu
  CUDA_UNITED linear/poisson/dense_panel_pass.cu linear/poisson/dense_rows_pass.cu linear/poisson/gpu_transform_double.cu
              linear/poisson/gpu_transform_single.cu
  USES millrace_grid millrace_runtime
  PRIVATE FFTW::FFTW)
# The CPU's step runs its loops.
set_source_files_properties(linear/poisson/fftw_pass.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

# A new term needs no line here.
file(GLOB_RECURSE terms CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} terms/*.cpp)
set(term_tables ${terms})
list(FILTER term_tables INCLUDE REGEX "(_tables|/terms)\\.cpp$")
list(REMOVE_ITEM terms ${term_tables})
millrace_part(millrace_step
  SOURCES diagnostics/device_frame.cpp diagnostics/monitor_tables.cpp diagnostics/probe_tables.cpp
          state/history_log.cpp state/history_table.cpp state/inputs.cpp step/axis_order.cpp step/choose_levels.cpp
          step/context.cpp step/eddy_field.cpp step/openings.cpp
          step/fused/fused_steps.cpp step/general_step.cpp step/plan.cpp step/projection.cpp step/recording.cpp
          step/simulation.cpp step/step_limits.cpp step/tables.cpp step/timetable.cpp
          step/viscous_matrix.cpp ${term_tables}
  EIGEN step/capacitance.cpp step/inflow_profile.cpp step/spectral_noise.cpp
  PORTABLE diagnostics/averages.cpp diagnostics/energy.cpp diagnostics/monitors.cpp diagnostics/opening_flows.cpp
           diagnostics/probes.cpp diagnostics/row_pressure.cpp diagnostics/wall_shear.cpp diagnostics/derive_frame.cpp diagnostics/spectra.cpp
           step/boundaries.cpp step/inflow_turbulence.cpp step/implicit_viscosity.cpp step/momentum.cpp step/noise.cpp step/tabulated.cpp
           step/surface_solver.cpp step/time_loop.cpp ${terms}
  CUDA step/fused/march_double.cu step/fused/march_single.cu
  CUDA_UNITED step/fused/strip_double.cu step/fused/strip_single.cu step/fused/tile_step.cu step/fused/tiled_bodies.cu
  USES millrace_geometry millrace_io millrace_linear
  PRIVATE fmt::fmt)

millrace_part(millrace_io
  SOURCES io/averages_file.cpp io/checksum.cpp io/csv.cpp io/derived.cpp io/files.cpp io/frame.cpp io/frame_series.cpp
          io/hdf5.cpp io/history_file.cpp io/inputs.cpp io/moving_surfaces.cpp io/frame_items.cpp io/named_dimensions.cpp
          io/particle_series.cpp io/spectrum_file.cpp io/table_forms.cpp io/foreign/read_npy.cpp io/foreign/stored_frame.cpp
          io/run_folder.cpp io/series.cpp io/shared_file.cpp io/snapshot_file.cpp io/stored_start.cpp
          io/surface_file.cpp io/surface_means.cpp io/table.cpp io/view.cpp io/writer_thread.cpp io/xdmf.cpp
  USES millrace_geometry Threads::Threads
  PRIVATE fmt::fmt HDF5::HDF5 hdf5::hdf5_hl ZLIB::ZLIB nlohmann_json::nlohmann_json)
if(MILLRACE_HAS_VTK)
  target_sources(millrace_io PRIVATE io/foreign/read_vtk.cpp)
  target_link_libraries(millrace_io PRIVATE VTK::FiltersCore VTK::IOLegacy VTK::IOXML)
else()
  target_sources(millrace_io PRIVATE io/foreign/no_vtk_reader.cpp)
endif()

target_link_libraries(millrace_case PRIVATE millrace_io)  # tables come from CSV files

millrace_part(millrace_run COLD
  SOURCES run/balance.cpp run/earlier_run.cpp run/gathering.cpp run/leaks.cpp run/machine.cpp run/memory.cpp run/run.cpp run/schedule.cpp
          run/batch.cpp run/live_fields.cpp run/live_run.cpp run/output_queue.cpp run/rank_limits.cpp run/stepper.cpp
          run/motion_watch.cpp run/stability.cpp run/start.cpp run/summary.cpp run/until.cpp run/wall_units.cpp
  USES millrace_step millrace_io
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

millrace_part(millrace_sweep COLD
  SOURCES sweep/convergence.cpp sweep/dataset.cpp sweep/member_frames.cpp sweep/members.cpp sweep/sweep.cpp sweep/sweep_table.cpp
  USES millrace_run
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

millrace_part(millrace_bench COLD SOURCES bench/rows.cpp bench/timing.cpp USES millrace_sweep PRIVATE fmt::fmt)

if(MILLRACE_HAS_CUDA)
  # The static runtime looks for the driver only when asked, so the program starts on a machine without one.
  target_link_libraries(millrace_runtime PRIVATE CUDA::cudart_static)
  target_link_libraries(millrace_linear PRIVATE CUDA::cublas)
else()
  target_sources(millrace_runtime PRIVATE runtime/no_gpu.cpp)
endif()
