# CPack runs this on the staged files.

# The folders have the packager's umask.
execute_process(COMMAND chmod -R go+rX,go-w ${CPACK_TEMPORARY_DIRECTORY})

# Debian wants manual pages, and wants them compressed.
file(GLOB pages ${CPACK_TEMPORARY_DIRECTORY}/usr/share/man/*/*)
if(NOT pages)
  message(FATAL_ERROR "The package needs the manual pages: install scdoc, and run 'make package'")
endif()
execute_process(COMMAND gzip -9n ${pages} RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Compressing the manual pages failed: ${failed}")
endif()
