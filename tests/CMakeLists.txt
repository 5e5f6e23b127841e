find_package(Catch2 REQUIRED)
string(REGEX MATCH "^[0-9]+" catch_version ${Catch2_VERSION})

add_executable(millrace_tests
  app/commands_test.cpp app/folders_test.cpp app/input_test.cpp app/ranks_test.cpp app/release_test.cpp app/size_test.cpp
  app/survival_test.cpp state/history_test.cpp
  bodies/accuracy_test.cpp bodies/balance_test.cpp bodies/geometry_test.cpp bodies/mesh_test.cpp
  bodies/loads_test.cpp bodies/methods_test.cpp bodies/shapes_test.cpp
  case/enclosure_test.cpp case/expression_test.cpp case/reader_test.cpp grid/axis_test.cpp linear/projection_test.cpp
  postprocess/plot_test.cpp postprocess/postprocess_test.cpp run/run_test.cpp run/statistics_test.cpp
  run/levels_test.cpp run/warnings_test.cpp runtime/cores_test.cpp step/open_faces_test.cpp step/step_limits_test.cpp
  runtime/program_test.cpp step/accuracy_test.cpp step/clock_test.cpp step/fused_terms_test.cpp step/implicit_test.cpp
  step/patch_test.cpp step/players_test.cpp step/tuned_test.cpp sweep/sweep_test.cpp
  terms/forcing_test.cpp terms/scalar_test.cpp terms/turbulence_test.cpp terms/upwind_test.cpp
  run/until_test.cpp step/inflow_test.cpp walls/elements_test.cpp walls/flow_test.cpp walls/law_test.cpp
  ducts/heat_test.cpp ducts/monitors_test.cpp ducts/openings_test.cpp ducts/tables_test.cpp ducts/zones_test.cpp
  motion/free_test.cpp motion/prescribed_test.cpp motion/runs_test.cpp
  live/frames_test.cpp live/inputs_test.cpp live/steering_test.cpp
  run/spectra_test.cpp sweep/convergence_test.cpp terms/particles_test.cpp
  support/cases.cpp support/folders.cpp support/main.cpp support/meshes.cpp support/random_terms.cpp)
set_target_properties(millrace_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 12)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(millrace_tests PRIVATE MILLRACE_CATCH_VERSION=${catch_version}
                                                  MILLRACE_SOURCE="${PROJECT_SOURCE_DIR}")
target_compile_options(millrace_tests PRIVATE -O0)  # the work is in the libraries, and this builds much sooner
target_link_libraries(millrace_tests PRIVATE millrace_sweep millrace_postprocess Catch2::Catch2 fmt::fmt
                                             nlohmann_json::nlohmann_json)

add_library(faulty_disk MODULE support/faulty_disk.cpp)
set_target_properties(faulty_disk PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET default
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(faulty_disk PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(millrace_tests millrace faulty_disk)
if(MILLRACE_PYTHON)
  add_dependencies(millrace_tests millrace_python)
endif()
if(MILLRACE_HAS_CUDA)
  target_sources(millrace_tests PRIVATE runtime/graph_test.cpp)
  target_link_libraries(millrace_tests PRIVATE CUDA::cudart_static)
endif()

# scripts/fuzz.sh links and runs these. They are compiled here so that they keep up with the parsers.
add_library(millrace_fuzzers OBJECT fuzz/case.cpp fuzz/csv.cpp fuzz/expression.cpp fuzz/stl.cpp)
set_target_properties(millrace_fuzzers PROPERTIES UNITY_BUILD OFF)  # each has the same entry point
target_link_libraries(millrace_fuzzers PRIVATE millrace_kernels)
target_compile_options(millrace_fuzzers PRIVATE -O0)
add_dependencies(millrace_tests millrace_fuzzers)

# Tags: one for the part; [device] for tests that run on the CPU and again on the GPU; [gpu] for the GPU alone;
# [nccl] for tests of ranks that run again on the GPU.
foreach(part case grid runtime pressure flow bodies methods scalars implicit turbulence run statistics postprocess app
             input size survival sweep plot open levels walls ducts heat motion live particles)
  add_test(NAME ${part} COMMAND millrace_tests "[${part}]")
endforeach()
if(MILLRACE_HAS_MPI AND MPIEXEC_EXECUTABLE)
  add_test(NAME ranks COMMAND millrace_tests "[ranks]")
  add_test(NAME gpu_ranks COMMAND millrace_tests "[ranks][nccl]")
  set_tests_properties(ranks PROPERTIES ENVIRONMENT MILLRACE_MPIRUN=${MPIEXEC_EXECUTABLE} RUN_SERIAL ON)
  set_tests_properties(gpu_ranks PROPERTIES ENVIRONMENT "MILLRACE_MPIRUN=${MPIEXEC_EXECUTABLE};MILLRACE_TEST_DEVICE=gpu"
                                            SKIP_RETURN_CODE 77)
endif()
add_test(NAME gpu_device COMMAND millrace_tests "[device]")
add_test(NAME gpu_only COMMAND millrace_tests "[gpu]")
set_tests_properties(gpu_device gpu_only PROPERTIES ENVIRONMENT MILLRACE_TEST_DEVICE=gpu SKIP_RETURN_CODE 77)

function(add_verify_tests name)
  add_test(NAME ${name} COMMAND millrace verify --device cpu ${ARGN})
  add_test(NAME gpu_${name} COMMAND millrace verify --device gpu ${ARGN})
  set_tests_properties(gpu_${name} PROPERTIES SKIP_REGULAR_EXPRESSION "no usable GPU")
endfunction()

file(GLOB regression_cases CONFIGURE_DEPENDS regression/*.yaml)
add_verify_tests(regression ${regression_cases})
add_verify_tests(cavity ${PROJECT_SOURCE_DIR}/configs/cavity.yaml)

# The CPU takes these cases with fewer cells, N, and their tolerances follow N. Those are wide, so each run must also
# repeat its own values, which follow in the order of its checks. A GPU takes the cases whole.
set(whole_cases "")
function(add_coarse_test name cells)
  file(STRINGS ${PROJECT_SOURCE_DIR}/configs/${name}.yaml checks REGEX "^  - {history: ")
  list(LENGTH checks number)
  list(LENGTH ARGN pinned)
  list(SUBLIST checks 0 ${pinned} checks)
  foreach(check value IN ZIP_LISTS checks ARGN)
    string(REGEX REPLACE "^  - (.*), value: .*" "--set=checks.${number}=\\1, value: ${value}, rtol: 1e-4}" pin "${check}")
    list(APPEND pins "${pin}")
    math(EXPR number "${number} + 1")
  endforeach()
  add_test(NAME ${name} COMMAND millrace verify --device cpu --set parameters.N=${cells} ${pins} ${name}.yaml
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/configs)
  set(whole_cases ${whole_cases} ${name}.yaml PARENT_SCOPE)
endfunction()
add_coarse_test(cylinder_steady 20 5.592823)
add_coarse_test(cylinder_shedding 20 3.252498 0.9404196 3.002418)
add_coarse_test(cylinder_jets 20 3.252498)
add_coarse_test(cylinder_3d 10 6.20929)
add_coarse_test(cylinder_free 12 1.370557 0.1662157)
add_coarse_test(vibrating_cylinder 20 0.5929566)
add_coarse_test(sphere 12 1.117117)
add_coarse_test(heated_cavity 32 4.574495 -4.574495)
add_coarse_test(heated_cube 16 4.548741)
add_coarse_test(aerofoil 32 0.1537798 0.3050767)
add_coarse_test(heated_cylinder 12 0.1149766)
add_coarse_test(kolmogorov 64 1.043145)
add_coarse_test(pipe_bend 12 1.995624)
add_coarse_test(rayleigh_benard 24 2.681547)

# These need their whole grids and times, so the CPU takes only their starts, with a check that holds there.
function(add_short_test name check)
  list(TRANSFORM ARGN PREPEND --set=)
  add_test(NAME ${name} COMMAND millrace verify --device cpu --set checks=[{${check}}] ${ARGN} ${name}.yaml
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/configs)
  set(whole_cases ${whole_cases} ${name}.yaml PARENT_SCOPE)
endfunction()
set(is_solenoidal "history: max_divergence, reduce: max, value: 0, atol: 1e-10")
add_short_test(cavity_256 ${is_solenoidal} time.max_steps=100)
add_short_test(channel ${is_solenoidal} time.max_steps=10 domain.x.cells=32 domain.z.cells=32)
add_short_test(channel_les ${is_solenoidal} time.max_steps=20)
add_short_test(room "history: temperature.flux.cabinet, value: heat/5" time.end=5 parameters.N=5)
add_short_test(taylor_green "history: dissipation, value: 0.75/Re, rtol: 0.01" time.end=0.1 parameters.N=32)
add_short_test(ahmed "history: car.cd, value: 0.569, rtol: 0.02" "time={max_steps: 30}" parameters.N=1e5)
add_short_test(buildings "history: x_max.flow, value: -500*rise*((300 + z0)*log(1 + 300/z0) - 300), rtol: 0.005"
               time.max_steps=10 parameters.N=1)
add_short_test(square_cylinder "history: x_max.flow, value: -24*pi, rtol: 1e-5" time.max_steps=10 parameters.N=8)
add_short_test(manifold "history: first.flow, value: -0.361*Q, rtol: 0.02" "time={max_steps: 20}" parameters.N=8)
add_short_test(office "history: T.power.heater, value: heat, rtol: 1e-5" time.max_steps=20 parameters.N=6)
add_short_test(heat_sink "history: T.power.sink, value: chip_power, rtol: 0.005" "time={end: 0.03}" parameters.N=6)
add_short_test(stirred_tank "history: turbine.power, value: 2.505, rtol: 0.02" "time={max_steps: 30}" parameters.N=12)
add_short_test(flapping_foil "history: foil.power, reduce: mean, from: period, value: 0.46768, rtol: 1e-3" time.end=2*period
               parameters.N=32)

# A turbulent run cannot repeat its own values on another CPU, so these coarse ones have just their cases' checks.
add_coarse_test(channel_modelled 16)
add_coarse_test(pipe 16)
add_coarse_test(grid_turbulence 96)

add_test(NAME gpu_validation COMMAND millrace verify --device gpu ${whole_cases}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/configs)
set_tests_properties(gpu_validation PROPERTIES SKIP_REGULAR_EXPRESSION "no usable GPU")

add_test(NAME paraview COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/paraview/run.sh $<TARGET_FILE:millrace>)
set_tests_properties(paraview PROPERTIES SKIP_RETURN_CODE 77)
if(TEST ranks)
  set_tests_properties(paraview PROPERTIES ENVIRONMENT MILLRACE_MPIRUN=${MPIEXEC_EXECUTABLE})
endif()

# These share one environment, so they take turns. Their cost starts them early, beside the others.
foreach(part building datasets files images manual package pictures references schema)
  add_test(NAME ${part} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run.sh $<TARGET_FILE:millrace> test_${part}.py)
  set_tests_properties(${part} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK python COST 100)
endforeach()
add_test(NAME gpu_package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run.sh $<TARGET_FILE:millrace> test_gpu.py)
set_tests_properties(gpu_package PROPERTIES SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "no usable GPU" RESOURCE_LOCK python)
