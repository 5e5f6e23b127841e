millrace_part(millrace_grid
  SOURCES grid/axis.cpp grid/point.cpp grid/stencil.cpp grid/wall_fit.cpp
  PRIVATE fmt::fmt Eigen3::Eigen)

millrace_part(millrace_case
  SOURCES case/columns.cpp case/conflicts.cpp case/entry.cpp case/expression.cpp case/problem.cpp
          case/read_bodies.cpp case/read_boundaries.cpp case/read_case.cpp case/read_domain.cpp case/read_output.cpp
          case/read_physics.cpp case/read_scalars.cpp case/spelling.cpp case/survey.cpp case/text.cpp case/tree.cpp
  USES millrace_grid
  PRIVATE fmt::fmt yaml-cpp::yaml-cpp)

millrace_part(millrace_bodies
  SOURCES bodies/cut.cpp bodies/implicit_shape.cpp bodies/mesh.cpp bodies/mesh_shape.cpp bodies/placed_body.cpp
          bodies/read_mesh.cpp bodies/regions.cpp bodies/report.cpp bodies/shape.cpp bodies/solid.cpp
          bodies/vtk_mesh.cpp
  USES millrace_case
  PRIVATE fmt::fmt)
set_source_files_properties(bodies/vtk_mesh.cpp PROPERTIES COMPILE_DEFINITIONS MILLRACE_VTK=${MILLRACE_HAS_VTK})
if(MILLRACE_HAS_VTK)
  target_link_libraries(millrace_bodies PRIVATE VTK::IOGeometry VTK::IOPLY)
endif()

millrace_part(millrace_runtime
  SOURCES runtime/cpu_device.cpp runtime/dot.cpp runtime/host_link.cpp runtime/host_memory.cpp
          runtime/host_player.cpp runtime/program.cpp runtime/ranks.cpp
  CUDA runtime/gpu_device.cpp runtime/gpu_launch.cpp runtime/graph_player.cpp runtime/piece_player.cpp runtime/probe.cu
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

millrace_part(millrace_pressure
  SOURCES pressure/axis_operator.cpp pressure/coarsening.cpp pressure/eigen_pass.cpp pressure/fftw_pass.cpp
  PORTABLE pressure/direct_solver.cpp pressure/helmholtz.cpp pressure/iterative_solver.cpp pressure/line_solver.cpp
           pressure/multigrid.cpp pressure/pencils.cpp
  CUDA pressure/cublas_pass.cpp pressure/dense_rows_pass.cu pressure/gpu_transform_double.cu
       pressure/gpu_transform_single.cu
  USES millrace_grid millrace_runtime
  PRIVATE Eigen3::Eigen FFTW::FFTW)
# Threads share the products out themselves. GCC misjudges the vector intrinsics that Eigen inlines.
set_source_files_properties(grid/wall_fit.cpp pressure/axis_operator.cpp pressure/coarsening.cpp pressure/eigen_pass.cpp
  PROPERTIES
  COMPILE_DEFINITIONS EIGEN_DONT_PARALLELIZE
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized;-Wno-array-bounds>")

millrace_part(millrace_flow
  SOURCES flow/axis_order.cpp flow/body_tables.cpp flow/gauge_tables.cpp flow/scalar_tables.cpp flow/simulation.cpp
          flow/step_limits.cpp flow/tables.cpp flow/velocity_ties.cpp
  PORTABLE flow/body_step.cpp flow/boundaries.cpp flow/bulk.cpp flow/eddies.cpp flow/flow.cpp flow/gauges.cpp
           flow/noise.cpp flow/recording.cpp flow/scalars.cpp flow/viscosity.cpp flow/walls.cpp
  CUDA flow/march_step.cu flow/strip_step.cu
  USES millrace_bodies millrace_pressure)

millrace_part(millrace_io
  SOURCES io/averages_file.cpp io/checksum.cpp io/derived.cpp io/files.cpp io/frame.cpp io/frame_series.cpp io/hdf5.cpp
          io/history_file.cpp io/run_folder.cpp io/series.cpp io/snapshot_file.cpp io/stored_start.cpp
          io/surface_file.cpp io/table.cpp io/view.cpp io/writer_thread.cpp io/xdmf.cpp
  USES millrace_bodies Threads::Threads
  PRIVATE fmt::fmt HDF5::HDF5 ZLIB::ZLIB)

millrace_part(millrace_run
  SOURCES run/gathering.cpp run/machine.cpp run/memory.cpp run/run.cpp run/schedule.cpp run/stability.cpp run/summary.cpp
  USES millrace_flow millrace_io
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

millrace_part(millrace_sweep
  SOURCES sweep/dataset.cpp sweep/members.cpp sweep/sweep.cpp sweep/sweep_table.cpp
  USES millrace_run
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

millrace_part(millrace_bench SOURCES bench/rows.cpp bench/timing.cpp USES millrace_sweep PRIVATE fmt::fmt)

if(MILLRACE_HAS_CUDA)
  # The static runtime looks for the driver only when asked, so the program starts on a machine without one.
  target_link_libraries(millrace_runtime PRIVATE CUDA::cudart_static)
  target_link_libraries(millrace_pressure PRIVATE CUDA::cublas)
else()
  target_sources(millrace_runtime PRIVATE runtime/no_gpu.cpp)
endif()
