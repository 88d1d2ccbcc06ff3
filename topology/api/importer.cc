#include "topology/api/importer.h"

namespace millrace {
namespace {

std::vector<Importer>& importers() {
  static std::vector<Importer> registered;
  return registered;
}

}  // namespace

ImporterRegistration::ImporterRegistration(Importer importer) {
  importers().push_back(importer);
}

std::optional<Imported> importDocument(const Document& document, Problems& problems) {
  const Document foreign{std::make_shared<SourceFile>(SourceFile{document.file->path, true}),
                         document.text};
  for (const Importer importer : importers()) {
    if (auto imported = importer(foreign, problems)) return imported;
  }
  return std::nullopt;
}

}  // namespace millrace
