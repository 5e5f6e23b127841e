millrace_part(millrace_postprocess
  SOURCES checks.cpp compare.cpp export.cpp reference_frame.cpp reference_table.cpp
          sample.cpp stored_fields.cpp stored_particles.cpp wall_values.cpp plot/axes.cpp plot/charts.cpp
          plot/child_program.cpp plot/colour_bar.cpp plot/colours.cpp plot/curves.cpp plot/field_picture.cpp
          plot/last_picture.cpp plot/movie.cpp plot/plane.cpp plot/scene.cpp plot/scene_picture.cpp plot/scenery.cpp plot/streamlines.cpp
  USES millrace_io
  PRIVATE fmt::fmt)

if(MILLRACE_HAS_VTK)
  target_sources(millrace_postprocess PRIVATE vtk_files.cpp)
  target_link_libraries(millrace_postprocess PRIVATE VTK::FiltersCore VTK::IOXML)
else()
  target_sources(millrace_postprocess PRIVATE no_vtk.cpp)
endif()

if(MILLRACE_HAS_VTK AND TARGET VTK::RenderingOpenGL2)
  add_executable(millrace-render render/main.cpp)
  target_link_libraries(millrace-render PRIVATE VTK::FiltersCore VTK::IOXML VTK::RenderingOpenGL2)
endif()

if(MILLRACE_HAS_CAIRO)
  target_sources(millrace_postprocess PRIVATE plot/canvas.cpp)
  target_link_libraries(millrace_postprocess PRIVATE Cairo::Cairo)
else()
  target_sources(millrace_postprocess PRIVATE plot/no_cairo.cpp)
endif()
