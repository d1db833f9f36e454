# The loader finds a library in /usr/local/lib only through its cache, which only root may renew.
if("$ENV{DESTDIR}" STREQUAL "" AND CMAKE_INSTALL_PREFIX MATCHES "^/usr(/local)?/?$")
  execute_process(COMMAND /sbin/ldconfig)
endif()
