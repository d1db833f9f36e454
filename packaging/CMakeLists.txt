# What an installation has beside the programs and the manual pages. No file names the prefix, so
# the prefix may be chosen after the build, and moved later.
include(CMakePackageConfigHelpers)

install(EXPORT sleet NAMESPACE sleet:: FILE sleet-config.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/sleet)
write_basic_package_version_file(sleet-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sleet-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/sleet)

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(sleet.pc.in sleet.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sleet.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES completion.bash RENAME sleet
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

install(FILES ../wireshark/sleet.lua DESTINATION ${CMAKE_INSTALL_DATADIR}/sleet/wireshark)

# systemd looks under lib, wherever the libraries go.
install(FILES sleet-node.service DESTINATION lib/systemd/system)
install(FILES sysusers.conf RENAME sleet.conf DESTINATION lib/sysusers.d)

install(FILES ../README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ../LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ../docs ../examples DESTINATION ${CMAKE_INSTALL_DOCDIR}
        PATTERN CMakeLists.txt EXCLUDE)
install(FILES node.conf DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)

install(SCRIPT after-install.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The Sleet authors" CACHE STRING "The package's maintainer: NAME <ADDRESS>")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian/finish.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Sleet carries reliable messages and remote-memory operations over every path
of a network at once, on plain UDP and without root. This package has the
command, libsleet with its headers, and the libfabric provider for MPI jobs.")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, bash-completion")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/shlibs)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/shlibs "libsleet 0 sleet (>= ${PROJECT_VERSION})\n")
foreach(name triggers postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/${name})
endforeach()
include(CPack)
