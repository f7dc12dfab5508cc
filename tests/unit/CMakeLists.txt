# Each core/test_*.c and server/test_*.c is one cmocka program. The other .c files beside them are
# their shared helpers.
foreach(part core server)
    file(GLOB tests CONFIGURE_DEPENDS ${part}/test_*.c)
    file(GLOB helpers CONFIGURE_DEPENDS ${part}/*.c)
    list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
    foreach(source IN LISTS tests)
        get_filename_component(name "${source}" NAME_WE)
        add_executable(${name} "${source}" ${helpers})
        target_link_libraries(${name} PRIVATE qord_${part} PkgConfig::CMOCKA)
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES LABELS ${part})
    endforeach()
endforeach()
