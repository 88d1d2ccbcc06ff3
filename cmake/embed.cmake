# Run with -P. Writes OUTPUT, a source file whose dashboardFiles() holds each of FILES.
set(entries "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {\"${name}\", \"${bytes}\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"deploy/dashboard/files.h\"

const std::map<std::string_view, std::string_view>& millrace::dashboardFiles() {
  using namespace std::string_view_literals;
  static const std::map<std::string_view, std::string_view> kFiles{
${entries}  };
  return kFiles;
}
")
