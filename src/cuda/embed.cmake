# Writes OUTPUT, a C++ file that holds the text of each of FILES under the name that includes it.
set(entries "")
foreach(path IN LISTS FILES)
  file(RELATIVE_PATH name ${ROOT} ${path})
  string(REGEX REPLACE "^(include|src)/" "" name ${name})
  file(READ ${path} text)
  string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"cuda/nvrtc.hpp\"

const lbm::cuda::Sources& lbm::cuda::embedded_sources() {
  static const Sources kSources = {
${entries}  };
  return kSources;
}
")
