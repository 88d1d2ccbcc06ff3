# Run with -P. Writes OUTPUT, which lists the shared libraries that PROGRAM needs by their run-time
# names, so that a user's program links with no development package but Millrace's own.
execute_process(COMMAND ${OBJDUMP} -p ${PROGRAM} OUTPUT_VARIABLE dump COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "NEEDED +[^\n]+" needed "${dump}")
list(TRANSFORM needed REPLACE "NEEDED +" "-l:")
list(FILTER needed EXCLUDE REGEX ":(libc|libm|libgcc_s|libstdc\\+\\+|ld-[^.]*)\\.so")
file(WRITE ${OUTPUT} "set(Millrace_NEEDED_LIBRARIES \"${needed}\")\n")
