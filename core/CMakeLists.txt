pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)
pkg_check_modules(ISL REQUIRED IMPORTED_TARGET isl)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
find_library(UNISTRING unistring REQUIRED)
find_library(CSV csv REQUIRED)
find_package(Threads REQUIRED)

# Made while configuring, so that linters find the header before anything is built.
find_program(PROTOC_C protoc-c REQUIRED)
find_file(ONNX_PROTO onnx.proto PATH_SUFFIXES onnx REQUIRED)
get_filename_component(onnx_folder "${ONNX_PROTO}" DIRECTORY)
set(generated "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
foreach(proto "${ONNX_PROTO}" "${CMAKE_CURRENT_SOURCE_DIR}/import/onnx/newer.proto")
    get_filename_component(name "${proto}" NAME_WE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${proto}")
    if("${proto}" IS_NEWER_THAN "${generated}/${name}.pb-c.c")
        execute_process(COMMAND "${PROTOC_C}" "--c_out=${generated}" "-I${onnx_folder}"
                                "-I${CMAKE_CURRENT_SOURCE_DIR}/import/onnx" "${proto}"
                        COMMAND_ERROR_IS_FATAL ANY)
    endif()
    set_source_files_properties("${generated}/${name}.pb-c.c" PROPERTIES COMPILE_OPTIONS -w)
endforeach()

file(GLOB_RECURSE versioned CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
add_custom_command(
    OUTPUT version.c
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${CMAKE_CURRENT_SOURCE_DIR}" "-DFILES=${versioned}"
            "-DVERSION=${PROJECT_VERSION}" -DOUTPUT=version.c
            -P "${PROJECT_SOURCE_DIR}/cmake/version.cmake"
    DEPENDS ${versioned} "${PROJECT_SOURCE_DIR}/cmake/version.cmake"
    VERBATIM)

# Each layer sees only those that it names, and what they see.
# docs/internals/architecture.md has the picture.
qord_layer(base USES PkgConfig::NETTLE PkgConfig::GMP "${UNISTRING}" m Threads::Threads)
target_sources(qord_base PRIVATE version.c)
add_library(qord_public INTERFACE)
target_include_directories(qord_public INTERFACE base/public)
target_link_libraries(qord_base PUBLIC qord_public)
qord_layer(device ON base)
qord_layer(solve ON base USES PkgConfig::ISL)
qord_layer(graph ON base)
qord_layer(kernel ON graph device solve)
qord_layer(hls ON kernel)
qord_layer(hardware ON hls)
qord_embed(qord_hardware rtl_files "${CMAKE_CURRENT_SOURCE_DIR}/hardware/rtl" "*.sv")
qord_layer(link ON device)
qord_layer(ops ON hardware)
qord_layer(rewrite ON ops)
qord_layer(import ON rewrite USES PkgConfig::PROTOBUF_C PkgConfig::ARCHIVE PkgConfig::PCRE2 "${CSV}")
target_sources(qord_import PRIVATE "${generated}/onnx.pb-c.c" "${generated}/newer.pb-c.c")
target_include_directories(qord_import SYSTEM PRIVATE "${generated}")
qord_embed(qord_import stand_in_files "${CMAKE_CURRENT_SOURCE_DIR}/import/cpp/include" "*.h")
add_subdirectory(confine)
add_subdirectory(cpp_helper)
add_subdirectory(nir_helper)
qord_layer(precision ON ops)
qord_layer(fold ON hardware)
qord_layer(estimate ON precision fold)
qord_layer(emit ON estimate)
qord_embed(qord_emit driver_files "${CMAKE_CURRENT_SOURCE_DIR}/emit" "driver.py")
qord_layer(explore ON estimate)
qord_layer(api ON emit explore)
target_include_directories(qord_api PUBLIC api)
qord_layer(json ON api import link USES PkgConfig::JANSSON PkgConfig::EXPAT)

# The whole library with all its headers, for tests.
add_library(qord_core INTERFACE)
target_link_libraries(qord_core INTERFACE qord_json)
